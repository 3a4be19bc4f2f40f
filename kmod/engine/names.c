// SPDX-License-Identifier: GPL-2.0
#include "names.h"

#define METHOD_NAME(method, unused) #method,
const char *const tsb_method_names[TSCBENCH_METHOD_COUNT] = {
	TSCBENCH_FOR_EACH_METHOD(METHOD_NAME, )
};

int tsb_find_method(const char *name, struct tsb_error *error)
{
	const char *separator = "; use one of: ";

	tsb_fail(error, -EINVAL, "unknown method '%.64s'", name);
	for (int method = 0; method < TSCBENCH_METHOD_COUNT; method++) {
		if (strcmp(name, tsb_method_names[method]))
			continue;
		if (!tsb_method_obstacle(method)) {
			*error = (struct tsb_error){ 0 };
			return method;
		}
		tsb_fail(error, -EOPNOTSUPP, "method '%s' is not available: %s",
			 name, tsb_method_obstacle(method));
	}
	for (int method = 0; method < TSCBENCH_METHOD_COUNT; method++) {
		if (tsb_method_obstacle(method))
			continue;
		tsb_error_append(error, "%s%s", separator,
				 tsb_method_names[method]);
		separator = ", ";
	}
	return error->code;
}

u32 tsb_edit_distance(const char *typed, const char *known)
{
	u32 length = strnlen(known, TSCBENCH_NAME_SIZE - 1);
	u32 row[TSCBENCH_NAME_SIZE];

	for (u32 j = 0; j <= length; j++)
		row[j] = j;
	for (; *typed; typed++) {
		u32 diagonal = row[0]++;

		for (u32 j = 1; j <= length; j++) {
			u32 replace = diagonal + (*typed != known[j - 1]);
			u32 shift = min_t(u32, row[j], row[j - 1]) + 1;

			diagonal = row[j];
			row[j] = min_t(u32, replace, shift);
		}
	}
	return row[length];
}

static bool in_module(const struct tscbench_snippet *snippet, const char *name,
		      const char *colon)
{
	return !colon || (!strncmp(snippet->module, name, colon - name) &&
			  !snippet->module[colon - name]);
}

int tsb_find_snippet(const struct tscbench_snippet *const *snippets, int count,
		     const char *name, struct tsb_error *error)
{
	const char *colon = strchr(name, ':');
	const char *bare = colon ? colon + 1 : name;
	const struct tscbench_snippet *nearest = NULL;
	u32 least = ~0u;
	int found = -1;

	for (int i = 0; i < count; i++) {
		u32 distance = tsb_edit_distance(bare, snippets[i]->name);

		if (distance < least) {
			least = distance;
			nearest = snippets[i];
		}
		if (distance || !in_module(snippets[i], name, colon))
			continue;
		if (found >= 0)
			return tsb_fail(
				error, -ENOTUNIQ,
				"two modules have a snippet '%s'; say %s:%s or %s:%s",
				bare, snippets[found]->module, bare,
				snippets[i]->module, bare);
		found = i;
	}
	if (found >= 0)
		return found;
	tsb_fail(error, -ENOENT, "unknown snippet '%s'", name);
	if (nearest)
		tsb_error_append(error, "; the nearest is '%s%s%s'",
				 colon ? nearest->module : "", colon ? ":" : "",
				 nearest->name);
	return error->code;
}
