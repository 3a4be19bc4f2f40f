// SPDX-License-Identifier: GPL-2.0
/* Bodies that never return. */
#include <tscbench/snippet.h>

TSCBENCH(crash)
{
	*(volatile int *)param = 1;
}

TSCBENCH(hang)
{
	for (;;)
		__asm__ __volatile__("");
}
