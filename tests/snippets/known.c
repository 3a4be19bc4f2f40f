// SPDX-License-Identifier: GPL-2.0
/* Bodies whose cost in instructions is known. */
#include <tscbench/snippet.h>

#define NOPS(count) __asm__ __volatile__(".rept " #count "; nop; .endr")

TSCBENCH(nop_0)
{
}

TSCBENCH(nop_1)
{
	NOPS(1);
}

TSCBENCH(nop_100)
{
	NOPS(100);
}

TSCBENCH(nop_1000, .description = "two\nlines")
{
	NOPS(1000);
}

/* The result leaves through an asm that pins nothing else in place. */
TSCBENCH(cube)
{
	__asm__ __volatile__("" : : "r"(param * param * param));
}

TSCBENCH(two_results)
{
	tscbench_keep(param * param, (char *)state + 1);
}

/* Takes 0 to param turns of a loop, by a generator that the tests repeat. */
TSCBENCH(uneven, .param_default = 100)
{
	static unsigned int seed;
	unsigned long turns;

	seed = seed * 1664525 + 1013904223;
	turns = (seed >> 8) % (param + 1);
	__asm__ __volatile__("1: dec %0; jns 1b" : "+r"(turns) : : "cc");
}
