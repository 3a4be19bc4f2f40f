// SPDX-License-Identifier: GPL-2.0
/* usage: loops bare|paper WORK COUNT. Prints the seconds, and for the paper the least ticks. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <x86intrin.h>

#include "work.h"

#define SLOTS 512

typedef unsigned long long u64;

static volatile u64 slots[SLOTS];

/* The limit: two fenced reads and a store. */
#define BARE(name, body)                                      \
	static void bare_##name(unsigned long count)          \
	{                                                     \
		for (unsigned long i = 0; i < count; i++) {   \
			u64 first;                            \
                                                              \
			_mm_lfence();                         \
			first = __rdtsc();                    \
			_mm_lfence();                         \
			body;                                 \
			_mm_lfence();                         \
			slots[i % SLOTS] = __rdtsc() - first; \
		}                                             \
	}

/* Paoloni's fences. We set CPUID's leaf, so that no slow one counts against him. */
#define CPUID "xor %%eax, %%eax; cpuid;"
#define READ(before, after, low, high)                                    \
	__asm__ __volatile__(before "mov %%edx, %0; mov %%eax, %1;" after \
			     : "=r"(high), "=r"(low)                      \
			     :                                            \
			     : "rax", "rbx", "rcx", "rdx")

#define PAPER(name, body)                                            \
	static void paper_##name(unsigned long count, u64 *samples)  \
	{                                                            \
		for (unsigned long i = 0; i < count; i++) {          \
			unsigned int low[2], high[2];                \
                                                                     \
			READ(CPUID "rdtsc;", "", low[0], high[0]);   \
			body;                                        \
			READ("rdtscp;", CPUID, low[1], high[1]);     \
			samples[i] = ((u64)high[1] << 32 | low[1]) - \
				     ((u64)high[0] << 32 | low[0]);  \
		}                                                    \
	}

#define BOTH(name, input, body)          \
	BARE(name, EXECUTE(input, body)) \
	PAPER(name, EXECUTE(input, body))
#define ROW(name, input, body) { #name, bare_##name, paper_##name },

BARE(empty, )
PAPER(empty, )
FOR_EACH_WORK(BOTH)

static const struct work {
	const char *name;
	void (*bare)(unsigned long count);
	void (*paper)(unsigned long count, u64 *samples);
} works[] = { ROW(empty, , ) FOR_EACH_WORK(ROW){ NULL, NULL, NULL } };

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC_RAW, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

static u64 minimum_by_the_paper(const struct work *work, unsigned long count)
{
	u64 *samples = malloc(count * sizeof(*samples)), least = ~0ULL;

	if (!samples)
		exit(1);
	work->paper(count, samples);
	for (unsigned long i = 0; i < count; i++)
		least = samples[i] < least ? samples[i] : least;
	free(samples);
	return least;
}

int main(int argc, char **argv)
{
	const struct work *work = works;
	unsigned long count;
	double start;

	if (argc != 4)
		return 2;
	while (strcmp(work->name, argv[2]))
		if (!(++work)->name)
			return 2;
	count = strtoul(argv[3], NULL, 10);
	start = now();
	if (strcmp(argv[1], "paper")) {
		work->bare(count);
		printf("%f\n", now() - start);
	} else {
		u64 least = minimum_by_the_paper(work, count);

		printf("%f %llu\n", now() - start, least);
	}
	return 0;
}
