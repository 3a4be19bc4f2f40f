// SPDX-License-Identifier: GPL-2.0
#include "symbols.h"
#include "engine/names.h"

#define NAME_SIZE 512
#define NEAR 3

struct symbol_matches {
	int symbols, functions, variables;
	char clone[NAME_SIZE], nearest[NAME_SIZE];
	u32 distance;
};

static void consider(struct symbol_matches *seen, const char *wanted, char type,
		     const char *name)
{
	size_t length = strlen(wanted);
	u32 distance;

	seen->symbols++;
	if (!strchr("tTwW", type)) {
		seen->variables += !strcmp(name, wanted);
	} else if (!strcmp(name, wanted)) {
		seen->functions++;
	} else if (!strncmp(name, wanted, length) && name[length] == '.' &&
		   !strstr(name, ".cold")) {
		strcpy(seen->clone, name);
	} else if (labs((long)(strlen(name) - length)) < NEAR &&
		   (distance = tsb_edit_distance(wanted, name)) <
			   seen->distance) {
		seen->distance = distance;
		strcpy(seen->nearest, name);
	}
}

static void search(struct symbol_matches *seen, const char *name,
		   bool for_the_nearest)
{
	const char *colon = strchr(name, ':'), *bare = colon ? colon + 1 : name;
	FILE *file = fopen("/proc/kallsyms", "re");
	char line[2 * NAME_SIZE], module[NAME_SIZE];

	*seen = (struct symbol_matches){ .distance = NEAR + 1 };
	snprintf(module, sizeof(module), "[%.*s]",
		 colon ? (int)(colon - name) : 0, name);
	while (file && fgets(line, sizeof(line), file)) {
		char *type = strchr(line, ' ');

		if (!type || (colon && !strstr(type, module)) ||
		    (!for_the_nearest && !strstr(type, bare)))
			continue;
		type[3 + min_t(size_t, strcspn(type + 3, "\t\n"),
			       NAME_SIZE - 1)] = '\0';
		consider(seen, bare, type[1], type + 3);
	}
	if (file)
		fclose(file);
}

int check_function(const char *name, struct tsb_error *error)
{
	struct symbol_matches seen;

	search(&seen, name, false);
	if (seen.functions > 1)
		return tsb_fail(
			error, -ENOTUNIQ,
			"%d functions are called '%s', and a probe would take any; say MODULE:%s, or probe a caller",
			seen.functions, name, name);
	if (seen.functions)
		return 0;
	if (seen.clone[0])
		return tsb_fail(
			error, -ENOENT,
			"'%s' was inlined, but for the copy '%s'; probe that, or a caller",
			name, seen.clone);
	if (seen.variables)
		return tsb_fail(error, -EINVAL,
				"'%s' is a variable; name a function", name);
	search(&seen, name, true);
	if (!seen.symbols)
		return 0;
	tsb_fail(
		error, -ENOENT,
		"unknown function '%s': it is misspelt, inlined everywhere, or in a module that is not loaded",
		name);
	if (seen.nearest[0])
		tsb_error_append(error, "; the nearest is '%s'", seen.nearest);
	return error->code;
}
