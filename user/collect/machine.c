// SPDX-License-Identifier: GPL-2.0
#include <sys/utsname.h>
#include <unistd.h>

#include "engine/hypervisor.h"
#include "engine/names.h"
#include "machine.h"
#include "output.h"

/* The first processor's block of /proc/cpuinfo, as the kernel spells it. */
static json_t *read_cpuinfo(void)
{
	FILE *file = fopen("/proc/cpuinfo", "r");
	json_t *facts = json_object();
	char *line = NULL;
	size_t size = 0;

	while (file && getline(&line, &size, file) > 1) {
		char *value = strchr(line, ':');

		if (!value)
			continue;
		value += 1 + strspn(value + 1, " ");
		value[strcspn(value, "\n")] = '\0';
		line[strcspn(line, "\t:")] = '\0';
		json_object_set_new(facts, line, json_string(value));
	}
	free(line);
	if (file)
		fclose(file);
	return facts;
}

void output_machine(const struct timer *timer)
{
	char hypervisor[TSB_HYPERVISOR_SIZE];
	json_t *methods = json_array();
	struct utsname system;

	for (int method = 0; method < TSCBENCH_METHOD_COUNT; method++)
		if (timer->methods[method])
			json_array_append_new(
				methods, json_string(tsb_method_names[method]));
	tsb_hypervisor(hypervisor);
	uname(&system);
	output_record(json_pack(
		"{ss sI sf so so so so ss si so}", "type", "machine", "tsc_hz",
		(json_int_t)timer->clock.khz * 1000, "tsc_step",
		timer->clock.step / 1000.0, "methods", methods, "hypervisor",
		output_text(hypervisor), "kernel", output_text(system.release),
		"kernel_build", output_text(system.version),
		"collector_compiler", __VERSION__, "online_cpus",
		(int)sysconf(_SC_NPROCESSORS_ONLN), "cpuinfo", read_cpuinfo()));
}
