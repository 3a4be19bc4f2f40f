// SPDX-License-Identifier: GPL-2.0
/* A driver with its own module_init, whose snippets look at where they run. */
#include <linux/delay.h>
#include <linux/smp.h>
#include <tscbench/snippet.h>

static unsigned long calls, with_irqs, preemptible_calls, cpus, threads;
static unsigned long setups, teardowns, wrong_state, initialized;
module_param(calls, ulong, 0644);
module_param(with_irqs, ulong, 0444);
module_param(preemptible_calls, ulong, 0444);
module_param(cpus, ulong, 0644);
module_param(threads, ulong, 0644);
module_param(setups, ulong, 0644);
module_param(teardowns, ulong, 0644);
module_param(wrong_state, ulong, 0444);
module_param(initialized, ulong, 0444);

static int make_state(unsigned long param, void **state)
{
	static pid_t previous;
	unsigned long *made = tscbench_alloc(sizeof(*made));

	if (!made)
		return -ENOMEM;
	*made = param;
	*state = made;
	setups++;
	threads += previous != current->pid;
	previous = current->pid;
	return 0;
}

static void drop_state(void *state)
{
	teardowns++;
	tscbench_free(state);
}

TSCBENCH(observe, .setup = make_state, .teardown = drop_state)
{
	calls++;
	with_irqs += !irqs_disabled();
	preemptible_calls += !preempt_count();
	cpus |= BIT(raw_smp_processor_id());
	wrong_state += *(unsigned long *)state != param;
}

static u32 ticks_to_carry(void)
{
	u32 low;

	asm volatile("rdtsc" : "=a"(low) : : "edx");
	return ~low;
}

/* Under icount, returns 300,000 instructions before the TSC's low half wraps. */
static int await_carry(unsigned long param, void **state)
{
	while (ticks_to_carry() > 30000000 || ticks_to_carry() < 1000000)
		msleep(10);
	while (ticks_to_carry() > 300000)
		asm volatile(".rept 1000; nop; .endr");
	return 0;
}

TSCBENCH(across_carry, .setup = await_carry)
{
	asm volatile(".rept 1000; nop; .endr");
}

static int fail_setup(unsigned long param, void **state)
{
	return -ENODEV;
}

TSCBENCH(no_setup, .setup = fail_setup)
{
}

TSCBENCH(leaves_irqs_on)
{
	local_irq_enable();
}

TSCBENCH(leaves_preemption_off)
{
	preempt_disable();
}

TSCBENCH(slow, .param_max = 1000)
{
	mdelay(param);
}

/* A second one of this name. */
TSCBENCH(cube)
{
	asm volatile("nop; nop; nop; nop; nop; nop; nop");
}

static int __init driver_init(void)
{
	initialized = 1;
	return 0;
}

static void __exit driver_exit(void)
{
}

module_init(driver_init);
module_exit(driver_exit);

static unsigned long long started, elapsed;
static unsigned long laps;
module_param(elapsed, ullong, 0444);
module_param(laps, ulong, 0444);

static int start_stopwatch(unsigned long param, void **state)
{
	started = rdtsc();
	laps = 0;
	return 0;
}

TSCBENCH(stopwatch, .setup = start_stopwatch)
{
	elapsed = rdtsc() - started;
	laps++;
}
