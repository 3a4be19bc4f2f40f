// SPDX-License-Identifier: GPL-2.0
/* Counts the events that disturb a measurement. A process cannot see SMIs. */
#include <sys/resource.h>

#include "engine/ring.h"

static int column_of(char *heading, unsigned int cpu)
{
	unsigned int number;
	int used;

	for (int column = 0; sscanf(heading, " CPU%u%n", &number, &used) == 1;
	     column++, heading += used)
		if (number == cpu)
			return column;
	return -1;
}

/* These rows of /proc/interrupts repeat another, or count no interrupts. */
static bool is_repeat(const char *row)
{
	return strstr("PMI TLB MCP RTR ERR MIS", row);
}

static void read_interrupts(unsigned int cpu, u64 *report)
{
	FILE *file = fopen("/proc/interrupts", "re");
	char *line = NULL, row[16];
	int column = -1, used;
	size_t size = 0;

	if (file && getline(&line, &size, file) > 0)
		column = column_of(line, cpu);
	if (column >= 0)
		report[TSCBENCH_R_INTERRUPTS] = 0;
	while (column >= 0 && getline(&line, &size, file) > 0) {
		char *next = line;
		u64 count = 0;

		if (sscanf(line, " %15[^:]:%n", row, &used) != 1 ||
		    is_repeat(row))
			continue;
		next += used;
		for (int i = 0; i <= column; i++)
			count = strtoull(next, &next, 10);
		if (!strcmp(row, "NMI"))
			report[TSCBENCH_R_NMIS] = count;
		else
			report[TSCBENCH_R_INTERRUPTS] += count;
	}
	free(line);
	if (file)
		fclose(file);
}

static void read_migrations(u64 *report)
{
	FILE *file = fopen("/proc/thread-self/sched", "re");
	char line[128];

	if (!file)
		return;
	while (fgets(line, sizeof(line), file) &&
	       sscanf(line, "se.nr_migrations : %llu",
		      &report[TSCBENCH_R_MIGRATIONS]) != 1)
		;
	fclose(file);
}

void tsb_read_events(unsigned int cpu, u64 report[TSCBENCH_R_END])
{
	struct rusage usage;

	read_interrupts(cpu, report);
	read_migrations(report);
	if (!getrusage(RUSAGE_THREAD, &usage))
		report[TSCBENCH_R_CONTEXT_SWITCHES] =
			usage.ru_nvcsw + usage.ru_nivcsw;
}
