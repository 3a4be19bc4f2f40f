// SPDX-License-Identifier: GPL-2.0
/* What each context of the kernel allows. */
#include "engine/ring.h"

const char *tsb_context_obstacle(enum tscbench_context context,
				 unsigned int needs)
{
	bool fpu = needs & TSCBENCH_NEEDS_FPU;

	if (needs & TSCBENCH_NEEDS_SLEEP && context != TSCBENCH_TASK)
		return "it may sleep";
	if (needs & TSCBENCH_NEEDS_SPINLOCK && IS_ENABLED(CONFIG_PREEMPT_RT) &&
	    (context <= TSCBENCH_PREEMPT_OFF || fpu))
		return "it uses an allocator or a spinlock_t, which sleep on PREEMPT_RT";
	if (needs & TSCBENCH_NEEDS_IRQS && context == TSCBENCH_IRQ_OFF)
		return "it needs IRQs on";
	if (needs & TSCBENCH_NEEDS_NO_SOFTIRQ && context == TSCBENCH_SOFTIRQ)
		return "it is not safe in a softirq";
	if (fpu && context == TSCBENCH_TASK)
		return "the FPU is only to be had with preemption off";
	return NULL;
}
