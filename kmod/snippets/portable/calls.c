// SPDX-License-Identifier: GPL-2.0
/* With the mitigations that this ring was built with: thunks and retpolines included. */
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
