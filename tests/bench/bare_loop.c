// SPDX-License-Identifier: GPL-2.0
/* The limit: two fenced reads and a store. Prints the seconds for COUNT windows. */
#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <x86intrin.h>

#define SLOTS 512

static volatile unsigned long long samples[SLOTS];

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC_RAW, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
	unsigned long count;
	cpu_set_t cpus;
	double start;

	if (argc != 3)
		return 2;
	count = strtoul(argv[1], NULL, 10);
	CPU_ZERO(&cpus);
	CPU_SET(atoi(argv[2]), &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		return 1;
	start = now();
	for (unsigned long i = 0; i < count; i++) {
		unsigned long long first;

		_mm_lfence();
		first = __rdtsc();
		_mm_lfence();
		_mm_lfence();
		samples[i % SLOTS] = __rdtsc() - first;
	}
	printf("%f\n", now() - start);
	return 0;
}
