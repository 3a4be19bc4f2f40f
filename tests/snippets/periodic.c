// SPDX-License-Identifier: GPL-2.0
#include <tscbench/snippet.h>

static unsigned long calls;

/* Three instructions, and on every 60th call 1,001 more. */
TSCBENCH(sixtieth)
{
	__asm__ __volatile__("incq %0; cmpq $60, %0; jb 1f\n"
			     "movq $0, %0; .rept 1000; imul %1, %1; .endr\n1:"
			     : "+m"(calls), "+r"(param));
}
