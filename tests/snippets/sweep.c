// SPDX-License-Identifier: GPL-2.0
/* Costs that depend on param in a known way. */
#include <tscbench/snippet.h>

/* Five instructions a turn, param + 1 times. */
TSCBENCH(turns)
{
	asm volatile("1: nop; nop; nop; dec %0; jns 1b" : "+r"(param) : : "cc");
}

TSCBENCH(cliff)
{
	asm volatile("cmp $10, %0; jb 1f; .rept 100; nop; .endr; 1:"
		     :
		     : "r"(param)
		     : "cc");
}
