// SPDX-License-Identifier: GPL-2.0
#include "context.h"

const char *const tsb_context_names[TSCBENCH_CONTEXT_COUNT] = {
	[TSCBENCH_IRQ_OFF] = "irq-off",
	[TSCBENCH_PREEMPT_OFF] = "preempt-off",
	[TSCBENCH_SOFTIRQ] = "softirq",
	[TSCBENCH_TASK] = "task",
};

#define FEATURE_NAME(name, flag) name,
static const char *const feature_names[] = { TSB_FOR_EACH_FEATURE(
	FEATURE_NAME) };

unsigned int tsb_declared_needs(const struct tscbench_snippet *snippet)
{
	return snippet->needs | (snippet->features ? TSCBENCH_NEEDS_FPU : 0);
}

/*
 * Returns the snippet's preferred context if its needs allow it, or else the
 * first context that they allow.
 */
static unsigned int usual_context(const struct tscbench_snippet *snippet,
				  unsigned int needs)
{
	unsigned int own = min_t(unsigned int, snippet->context, TSCBENCH_TASK);

	if (!tsb_context_obstacle(own, needs))
		return own;
	for (unsigned int context = 0; context < TSCBENCH_CONTEXT_COUNT;
	     context++)
		if (!tsb_context_obstacle(context, needs))
			return context;
	return own;
}

void tsb_list_contexts(const struct tscbench_snippet *snippet, char *text)
{
	unsigned int needs = tsb_declared_needs(snippet) |
			     tsb_inferred_needs(snippet);
	unsigned int usual = usual_context(snippet, needs);

	text[0] = '\0';
	if (tsb_context_obstacle(usual, needs))
		return;
	text += sprintf(text, "%s", tsb_context_names[usual]);
	for (unsigned int context = 0; context < TSCBENCH_CONTEXT_COUNT;
	     context++)
		if (context != usual && !tsb_context_obstacle(context, needs))
			text += sprintf(text, ",%s",
					tsb_context_names[context]);
}

static int check_features(const struct tscbench_snippet *snippet,
			  struct tsb_error *error)
{
	for (const char *next = snippet->features; next && *next;
	     next += *next == ',') {
		int length = strcspn(next, ",");
		size_t i = 0;

		while (i < ARRAY_SIZE(feature_names) &&
		       (strncmp(next, feature_names[i], length) ||
			feature_names[i][length]))
			i++;
		if (i == ARRAY_SIZE(feature_names)) {
			tsb_fail(
				error, -EINVAL,
				"'%s' asks for '%.*s', which we cannot check for; use",
				snippet->name, length, next);
			for (i = 0; i < ARRAY_SIZE(feature_names); i++)
				tsb_error_append(error, " %s",
						 feature_names[i]);
			return error->code;
		}
		if (!(tsb_cpu_features() >> i & 1))
			return tsb_fail(
				error, -ENXIO,
				"'%s' needs %s, which this CPU lacks; run it on another machine",
				snippet->name, feature_names[i]);
		next += length;
	}
	return 0;
}

static int check_snippet(const struct tscbench_snippet *snippet,
			 const struct tsb_request *request,
			 struct tsb_error *error)
{
	const char *obstacle = snippet->obstacle ? snippet->obstacle() : NULL;

	if (obstacle)
		return tsb_fail(error, -ENXIO, "'%s' cannot run here: %s",
				snippet->name, obstacle);
	if (snippet->needs & TSCBENCH_NEEDS_SECOND_CPU && tsb_online_cpus() < 2)
		return tsb_fail(
			error, -ENXIO,
			"'%s' needs a second CPU, and one is online. The target vm has no other, because counting instructions needs a single CPU; use the target kernel",
			snippet->name);
	if (request->batch > 1 &&
	    (snippet->before_sample || snippet->after_sample))
		return tsb_fail(
			error, -ENXIO,
			"'%s' needs its hooks around every execution, which batch=%llu would put inside the window; leave batch out",
			snippet->name, request->batch);
	return check_features(snippet, error);
}

int tsb_choose_context(const struct tscbench_snippet *snippet,
		       struct tsb_request *request, struct tsb_error *error)
{
	unsigned int needs = tsb_declared_needs(snippet), context = 0;
	char allowed[TSB_CONTEXTS_TEXT_SIZE];
	const char *obstacle;

	if (!request->context[0])
		snprintf(request->context, sizeof(request->context), "%s",
			 tsb_context_names[usual_context(snippet, needs)]);
	while (strcmp(request->context, tsb_context_names[context]))
		if (++context == TSCBENCH_CONTEXT_COUNT)
			return tsb_fail(
				error, -EINVAL,
				"unknown context '%s'; use irq-off, preempt-off, softirq or task",
				request->context);
	obstacle = tsb_context_obstacle(context,
					needs | tsb_inferred_needs(snippet));
	if (!obstacle)
		return check_snippet(snippet, request, error) ?: (int)context;

	tsb_list_contexts(snippet, allowed);
	tsb_fail(error, -ENXIO, "'%s' cannot run in the context %s: %s; ",
		 snippet->name, request->context, obstacle);
	if (allowed[0])
		tsb_error_append(error, "use the context %.*s",
				 (int)strcspn(allowed, ","), allowed);
	else
		tsb_error_append(error, "no context meets all of its needs");
	return error->code;
}
