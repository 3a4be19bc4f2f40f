// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <unistd.h>
#include <zlib.h>

#include "facts.h"
#include "output.h"

#define CPUS "/sys/devices/system/cpu/"
#define EACH_CPU CPUS "cpu[0-9]*/"

/* clang-format off */
static const char *const patterns[] = {
	"/proc/{version,cmdline}",
	"/proc/sys/kernel/osrelease",
	CPUS "vulnerabilities/*",
	EACH_CPU "cpufreq/scaling_governor",
};

/* A whole configuration is 200 KiB, so only these are kept. */
static const char *const options[] = {
	"CC_VERSION_TEXT", "HZ", "PREEMPT_NONE", "PREEMPT_VOLUNTARY", "PREEMPT",
	"PREEMPT_LAZY", "PREEMPT_DYNAMIC", "PREEMPT_RT",
	"KASAN", "KCSAN", "KMSAN", "UBSAN", "KCOV", "GCOV_PROFILE_ALL", "LOCKDEP",
	"PROVE_LOCKING", "LOCK_STAT", "DEBUG_SPINLOCK", "DEBUG_MUTEXES",
	"DEBUG_ATOMIC_SLEEP", "DEBUG_PREEMPT", "DEBUG_KMEMLEAK", "DEBUG_OBJECTS",
	"DEBUG_PAGEALLOC", "DEBUG_VM", "DEBUG_LIST", "DEBUG_SG", "DEBUG_NET",
	"DMA_API_DEBUG", "SLUB_DEBUG_ON", "TRACE_IRQFLAGS", "TRACE_PREEMPT_TOGGLE",
	"FAULT_INJECTION",
};
/* clang-format on */

static void read_file(const char *path, const char *name, json_t *files,
		      json_t *unreadable)
{
	int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char text[8192];
	ssize_t length = file < 0 ? -1 : read(file, text, sizeof(text));

	while (length > 0 && text[length - 1] == '\n')
		length--;
	if (length < 0)
		json_object_set_new(unreadable, name,
				    json_string(strerror(errno)));
	else
		json_object_set_new(files, name, json_stringn(text, length));
	if (file >= 0)
		close(file);
}

static void read_matches(const char *root, const char *pattern, json_t *files,
			 json_t *unreadable)
{
	char rooted[2 * PATH_MAX], *next = rooted;
	glob_t found;

	for (const char *c = root; *c && c < root + PATH_MAX / 2; c++) {
		if (strchr("\\*?[{},", *c))
			*next++ = '\\';
		*next++ = *c;
	}
	strcpy(next, pattern);
	if (glob(rooted, GLOB_BRACE, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++)
		read_file(found.gl_pathv[i], found.gl_pathv[i] + strlen(root),
			  files, unreadable);
	globfree(&found);
}

static gzFile open_config(const char *root, const char *release)
{
	static const char *const places[][2] = {
		{ "/boot/config-", "" },
		{ "/lib/modules/", "/build/.config" },
	};
	char path[PATH_MAX];
	gzFile file;

	snprintf(path, sizeof(path), "%s/proc/config.gz", root);
	file = gzopen(path, "re");
	for (size_t i = 0; !file && release && i < ARRAY_SIZE(places); i++) {
		snprintf(path, sizeof(path), "%s%s%s%s", root, places[i][0],
			 release, places[i][1]);
		file = gzopen(path, "re");
	}
	return file;
}

/* Null if the kernel's configuration is nowhere to be read. */
static json_t *read_config(const char *root, const char *release)
{
	gzFile file = open_config(root, release);
	char line[512], name[64], value[256];
	json_t *config;

	if (!file)
		return json_null();
	config = json_object();
	while (gzgets(file, line, sizeof(line))) {
		if (line[0] != 'C' ||
		    sscanf(line, "CONFIG_%63[^=]=%255[^\n]", name, value) != 2)
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(options); i++)
			if (!strcmp(name, options[i]))
				json_object_set_new(config, name,
						    json_string(value));
	}
	gzclose(file);
	return config;
}

void output_facts(const char *root)
{
	json_t *files = json_object(), *unreadable = json_object();
	const char *release;

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		read_matches(root, patterns[i], files, unreadable);
	release = json_string_value(
		json_object_get(files, "/proc/sys/kernel/osrelease"));
	output_record(json_pack("{ss so so so}", "type", "facts", "files",
				files, "unreadable", unreadable, "config",
				read_config(root, release)));
}
