// SPDX-License-Identifier: GPL-2.0
/*
 * The cost of these calls includes any return thunks and retpolines that the
 * module or the collector was built with.
 */
#include <tscbench/snippet.h>

static __attribute__((__noinline__)) void nothing(void)
{
	__asm__ __volatile__("");
}

TSCBENCH(call_direct, .description = "a call and its return")
{
	nothing();
}

TSCBENCH(call_indirect, .description = "the same through a pointer")
{
	static void (*volatile pointer)(void) = nothing;

	pointer();
}

TSCBENCH(clock_rdtsc, .description = "RDTSC")
{
	__asm__ __volatile__("rdtsc" : : : "eax", "edx");
}
