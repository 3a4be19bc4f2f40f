/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A batch runs the body many times in one window. The core overlaps the loop's
 * own instructions with the body, so subtracting an empty loop would take off
 * too much. Instead the batch is timed twice with the same number of iterations
 * ("turns"): once whole, and once with half as many copies of the body in each.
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

/* Picks the most unrolled loop that fits. Loop n has 2^n copies of the body. */
static inline u32 tsb_unrolling_for(u32 executions)
{
	return min_t(u32, 31 - __builtin_clz(executions),
		     TSCBENCH_UNROLLINGS - 1);
}

/* How many executions a batch has when its loop has half the copies. */
static inline u32 tsb_half_batch(u32 executions)
{
	u32 unrolling = tsb_unrolling_for(executions);

	return executions - (executions >> unrolling << unrolling) / 2;
}

#endif
