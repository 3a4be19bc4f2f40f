// SPDX-License-Identifier: GPL-2.0
/*
 * A branch predictor can settle on mispredicting a branch of the body, and keep
 * that habit for seconds, through every new process. All the sets of a run would
 * then agree on one cost, and the next run on another. Random branches before
 * each set make it learn afresh, so that the sets show what differs between runs.
 */
#include "hypervisor.h"
#include "predictors.h"

/* Thousands of branches, many times over, since predictors have large tables. */
#define WORDS 128
#define PASSES 64

static __always_inline void branch_on_each_bit(u32 *state)
{
	u32 bits;

	__asm__ __volatile__(
		".rept %c2\n"
		"imul $1664525, %0, %0; add $1013904223, %0\n"
		"mov %0, %1; shr $16, %1; xor %0, %1\n"
		".rept 32; add %1, %1; jc 1f; nop; nop; 1: ; .endr\n"
		".endr"
		: "+r"(*state), "=&r"(bits)
		: "i"(WORDS)
		: "cc");
}

void tsb_scramble_predictors(void)
{
	u32 state = tsb_now();

	/* An emulator predicts nothing, and would be slow to translate this. */
	if (tsb_is_emulated())
		return;
	for (int pass = 0; pass < PASSES; pass++)
		branch_on_each_bit(&state);
}
