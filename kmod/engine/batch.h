/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A core runs a loop's own instructions in the shadow of its body, so an empty
 * loop cannot be subtracted. Instead the batch is timed twice, with the same
 * number of turns: once whole, and once with half the copies of the body in a turn.
 */
#ifndef TSB_BATCH_H
#define TSB_BATCH_H

#include "ring.h"

struct tsb_batch {
	tscbench_loop unrolled, single;
	unsigned long turns;
	unsigned long rest; /* executions that do not fill a turn */
	void *state;
};

/* The largest of the unrollings that fits into this many executions. */
static inline u32 tsb_unrolling_for(u32 executions)
{
	return min_t(u32, 31 - __builtin_clz(executions),
		     TSCBENCH_UNROLLINGS - 1);
}

/* How many of a batch's executions are left with half the copies. */
static inline u32 tsb_half_batch(u32 executions)
{
	u32 unrolling = tsb_unrolling_for(executions);

	return executions - (executions >> unrolling << unrolling) / 2;
}

#endif
