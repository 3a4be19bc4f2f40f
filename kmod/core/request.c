// SPDX-License-Identifier: GPL-2.0
#include "request.h"

#define DEFAULT_ENSEMBLES 128
#define DEFAULT_SAMPLES 500
#define DEFAULT_SETS 8
#define DEFAULT_ENSEMBLE_US 2000
#define MAX_ENSEMBLES 1000000

/* clang-format off */
#define SETTING(member, min, max) \
	{ #member, offsetof(struct tsb_request, member), min, max }
/* clang-format on */

const struct tsb_setting tsb_settings[TSCBENCH_S_END] = {
	[TSCBENCH_S_PARAM] = SETTING(param, 0, ~0UL),
	[TSCBENCH_S_PARAM_LAST] = SETTING(param_last, 0, ~0UL),
	[TSCBENCH_S_ENSEMBLES] = SETTING(ensembles, 1, MAX_ENSEMBLES),
	[TSCBENCH_S_SAMPLES] = SETTING(samples, 1, 100000000),
	[TSCBENCH_S_CPU] = SETTING(cpu, 0, 65535),
	[TSCBENCH_S_RAW] = SETTING(raw, 0, 1),
	[TSCBENCH_S_SETS] = SETTING(sets, 1, 1000),
	[TSCBENCH_S_PLAIN] = SETTING(plain, 0, 1),
	[TSCBENCH_S_ENSEMBLE_US] = SETTING(ensemble_us, 0, 1000000000),
	[TSCBENCH_S_SET_MS] = SETTING(set_ms, 0, 1000000000),
};

int tsb_request_set(struct tsb_request *request, int setting, u64 value,
		    struct tsb_error *error)
{
	const struct tsb_setting *rule = &tsb_settings[setting];

	if (tsb_request_has(request, setting))
		return tsb_fail(error, -EINVAL,
				"%s is given twice; give it once", rule->name);
	if (value < rule->min || value > rule->max)
		return tsb_fail(error, -ERANGE,
				"%s=%llu is too %s; give %llu to %llu",
				rule->name, value,
				value < rule->min ? "small" : "large",
				rule->min, rule->max);
	*(u64 *)((char *)request + rule->offset) = value;
	request->given |= 1u << setting;
	return 0;
}

static int parse_number(struct tsb_request *request, int setting,
			const char *text, struct tsb_error *error)
{
	const struct tsb_setting *rule = &tsb_settings[setting];
	u64 value = 0;

	if (!*text || text[strspn(text, "0123456789")])
		return tsb_fail(
			error, -EINVAL,
			"%s='%.64s' is not a whole number; give decimal digits only",
			rule->name, text);
	for (const char *digit = text; *digit; digit++)
		if (__builtin_mul_overflow(value, 10ULL, &value) ||
		    __builtin_add_overflow(value, (u64)(*digit - '0'), &value))
			return tsb_fail(
				error, -ERANGE,
				"%s=%.64s is too large; give %llu to %llu",
				rule->name, text, rule->min, rule->max);
	return tsb_request_set(request, setting, value, error);
}

static int parse_pair(struct tsb_request *request, char *key,
		      struct tsb_error *error)
{
	char *value = strchr(key, '='), *dots;

	if (!value || !value[1])
		return tsb_fail(
			error, -EINVAL,
			"'%.64s' is not key=value; write NAME key=value..., as in 'empty samples=1000'",
			key);
	*value++ = '\0';
	if (!strcmp(key, "method")) {
		if (request->method[0])
			return tsb_fail(error, -EINVAL,
					"method is given twice; give it once");
		snprintf(request->method, sizeof(request->method), "%.63s",
			 value);
		return 0;
	}
	dots = strstr(value, "..");
	if (dots && !strcmp(key, "param")) {
		*dots = '\0';
		if (parse_number(request, TSCBENCH_S_PARAM_LAST, dots + 2,
				 error))
			return error->code;
	}
	for (int setting = TSB_FIRST_SETTING; setting < TSCBENCH_S_END;
	     setting++)
		if (!strcmp(key, tsb_settings[setting].name))
			return parse_number(request, setting, value, error);

	tsb_fail(error, -EINVAL, "unknown key '%.64s'; use one of: method",
		 key);
	for (int setting = TSB_FIRST_SETTING; setting < TSCBENCH_S_END;
	     setting++)
		tsb_error_append(error, ", %s", tsb_settings[setting].name);
	return error->code;
}

static char *next_word(char **rest)
{
	char *word;

	do
		word = strsep(rest, " \t\r\n");
	while (word && !*word);
	return word;
}

int tsb_request_parse(struct tsb_request *request, char *line,
		      struct tsb_error *error)
{
	char *word = next_word(&line);

	if (!word || strchr(word, '='))
		return tsb_fail(
			error, -EINVAL,
			"the line names no snippet; write NAME key=value..., as in 'empty samples=1000'");
	if (strlen(word) >= sizeof(request->snippet))
		return tsb_fail(error, -ENAMETOOLONG,
				"'%.32s...' is longer than any snippet's name",
				word);
	memcpy(request->snippet, word, strlen(word) + 1);
	while ((word = next_word(&line)))
		if (parse_pair(request, word, error))
			return error->code;
	return 0;
}

static int complete_param(struct tsb_request *request,
			  const struct tscbench_snippet *snippet,
			  struct tsb_error *error)
{
	u64 most = snippet->param_max ? snippet->param_max : ~0UL;
	u64 values;

	if (!tsb_request_has(request, TSCBENCH_S_PARAM))
		request->param =
			max_t(u64, snippet->param_default, snippet->param_min);
	if (!tsb_request_has(request, TSCBENCH_S_PARAM_LAST))
		request->param_last = request->param;
	if (request->param_last < request->param)
		return tsb_fail(
			error, -EINVAL,
			"param=%llu..%llu runs backwards; put the smaller value first",
			request->param, request->param_last);
	if (request->param < snippet->param_min || request->param_last > most)
		return tsb_fail(
			error, -ERANGE,
			"param=%llu is outside what '%s' accepts; give %lu to %llu",
			request->param_last > most ? request->param_last :
						     request->param,
			snippet->name, snippet->param_min, most);
	if (!tsb_request_has(request, TSCBENCH_S_PARAM_LAST))
		return 0;

	if (request->param_last - request->param >= MAX_ENSEMBLES)
		return tsb_fail(
			error, -ERANGE,
			"param=%llu..%llu has too many values; give at most %d",
			request->param, request->param_last, MAX_ENSEMBLES);
	values = request->param_last - request->param + 1;
	if (request->ensembles && request->ensembles != values)
		return tsb_fail(
			error, -EINVAL,
			"ensembles=%llu does not fit param=%llu..%llu, which takes one ensemble for each value; leave ensembles out",
			request->ensembles, request->param,
			request->param_last);
	request->ensembles = values;
	return 0;
}

int tsb_request_complete(struct tsb_request *request,
			 const struct tscbench_snippet *snippet,
			 struct tsb_error *error)
{
	if (complete_param(request, snippet, error))
		return error->code;
	if (!tsb_request_has(request, TSCBENCH_S_CPU))
		request->cpu = tsb_default_cpu();
	if (!tsb_cpu_usable(request->cpu))
		return tsb_fail(
			error, -ENODEV,
			"CPU %llu is absent, offline or not allowed; use one that is online, such as %u",
			request->cpu, tsb_default_cpu());
	if (!request->ensembles)
		request->ensembles = DEFAULT_ENSEMBLES;
	if (!request->samples) {
		request->samples = DEFAULT_SAMPLES;
		if (!tsb_request_has(request, TSCBENCH_S_ENSEMBLE_US))
			request->ensemble_us = DEFAULT_ENSEMBLE_US;
	}
	if (!request->sets)
		request->sets = request->plain ? 1 : DEFAULT_SETS;
	request->sets = min_t(u64, request->sets, request->ensembles);
	if (request->raw &&
	    request->ensembles * request->samples > TSB_MAX_RAW_SAMPLES)
		return tsb_fail(
			error, -E2BIG,
			"raw=1 with %llu ensembles of %llu samples is too large; keep at most %llu samples, or leave raw out",
			request->ensembles, request->samples,
			TSB_MAX_RAW_SAMPLES);
	return 0;
}
