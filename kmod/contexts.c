// SPDX-License-Identifier: GPL-2.0
/* What each context of the kernel allows, and the way into a softirq. */
#include <linux/completion.h>
#include <linux/interrupt.h>

#include "core/ring.h"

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

struct call {
	struct tasklet_struct tasklet;
	void (*function)(void *argument);
	void *argument;
	struct completion done;
};

static void make_call(struct tasklet_struct *tasklet)
{
	struct call *call = container_of(tasklet, struct call, tasklet);

	call->function(call->argument);
	complete(&call->done);
}

void tsb_in_softirq(void (*function)(void *), void *argument)
{
	struct call call = { .function = function, .argument = argument };

	init_completion(&call.done);
	tasklet_setup(&call.tasklet, make_call);
	/* Enabling runs it at once, without a trip through ksoftirqd. */
	local_bh_disable();
	tasklet_schedule(&call.tasklet);
	local_bh_enable();
	wait_for_completion(&call.done);
	tasklet_kill(&call.tasklet);
}
