// SPDX-License-Identifier: GPL-2.0
/* Hooks, batches, contexts and probes, with known answers. */
#include <asm/fpu/api.h>
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/sched.h>
#include <tscbench/snippet.h>

#define NOPS(count) asm volatile(".rept " #count "; nop; .endr")

static void long_hook(unsigned long param, void *state)
{
	NOPS(10000);
}

static int long_setup(unsigned long param, void **state)
{
	long_hook(param, NULL);
	return 0;
}

static bool long_check(unsigned long param, void *state)
{
	long_hook(param, state);
	return true;
}

TSCBENCH(ten)
{
	NOPS(10);
}

TSCBENCH(ten_with_hooks, .setup = long_setup, .before_sample = long_hook,
	 .check = long_check, .after_sample = long_hook)
{
	NOPS(10);
}

TSCBENCH(takes_every_register)
{
#ifdef __i386__
	asm volatile(
		"xor %%ebx, %%ebx; xor %%esi, %%esi; xor %%edi, %%edi; nop; nop"
		:
		:
		: "ebx", "esi", "edi", "cc");
#else
	asm volatile(
		"xor %%ebx, %%ebx; xor %%r12d, %%r12d; xor %%r13d, %%r13d; xor %%r14d, %%r14d; xor %%r15d, %%r15d"
		:
		:
		: "rbx", "r12", "r13", "r14", "r15", "cc");
#endif
}

TSCBENCH(slow_at_first)
{
	static bool warm;

	if (!warm)
		NOPS(500);
	warm = true;
}

static unsigned long prepared, cleaned, input, output, input_sum;
module_param(prepared, ulong, 0644);
module_param(cleaned, ulong, 0644);
module_param(input_sum, ulong, 0644);

static void draw_input(unsigned long param, void *state)
{
	prepared++;
	input = tscbench_random();
	/* How many follow depends on the time that the warm-up takes. */
	if (prepared <= 10)
		input_sum += input;
}

static bool is_double(unsigned long param, void *state)
{
	return output == 2 * input;
}

static void clean(unsigned long param, void *state)
{
	cleaned++;
}

/* Wrong at the param-th call. */
TSCBENCH(doubles, .before_sample = draw_input, .check = is_double,
	 .after_sample = clean)
{
	output = 2 * input + (prepared == param);
}

TSCBENCH(optimized_away)
{
	unsigned long unused = param * param;

	(void)unused;
}

enum { IRQS_OFF = 1, PREEMPT_OFF = 2, IN_SOFTIRQ = 4 };

/* A bit for each combination of the above that a body has met. */
static unsigned long places;
module_param(places, ulong, 0644);

static __always_inline void note_place(void)
{
	places |= BIT((irqs_disabled() ? IRQS_OFF : 0) |
		      (preempt_count() & PREEMPT_MASK ? PREEMPT_OFF : 0) |
		      (in_serving_softirq() ? IN_SOFTIRQ : 0));
}

TSCBENCH(where)
{
	note_place();
}

TSCBENCH(where_by_default, .context = TSCBENCH_SOFTIRQ)
{
	note_place();
}

/* In a slow guest, a short sleep can be over before the task has left the CPU. */
TSCBENCH(sleeps)
{
	usleep_range(20000, 21000);
}

TSCBENCH(allocates)
{
	kfree(kmalloc(64, GFP_ATOMIC));
}

TSCBENCH(leaves_irqs_off)
{
	local_irq_disable();
}

TSCBENCH(busy, .param_default = 300)
{
	udelay(param);
}

static float squared;

static bool is_nine(unsigned long param, void *state)
{
	u32 bits;

	memcpy(&bits, &squared, sizeof(bits));
	return bits == 0x41100000 && !irq_fpu_usable();
}

TSCBENCH_SIMD(square, "sse2", .check = is_nine)
{
	float side = (int)param;

	squared = side * side;
}

TSCBENCH_SIMD(wide, "avx512f")
{
}

/* Counts the windows in which the other CPU was inside its own. */
static bool inside[2];
static unsigned long meetings[2];
module_param_array(meetings, ulong, NULL, 0444);

TSCBENCH(together)
{
	int cpu = raw_smp_processor_id();
	bool met = false;

	WRITE_ONCE(inside[cpu], true);
	for (int i = 0; i < 2000; i++)
		met |= READ_ONCE(inside[!cpu]);
	WRITE_ONCE(inside[cpu], false);
	meetings[cpu] += met;
}

static noinline __noclone void probed_short(void)
{
	NOPS(5);
}

static noinline __noclone void probed_long(void)
{
	NOPS(105);
}

static noinline __noclone notrace void probed_trap(void)
{
	NOPS(105);
}

static noinline __noclone void probed_mover(void)
{
	set_cpus_allowed_ptr(current, cpumask_of(!raw_smp_processor_id()));
}

/* Writing N to a parameter calls its function N times, in the writer's task. */
static int call(const char *value, const struct kernel_param *parameter)
{
	void (*function)(void) = parameter->arg;
	unsigned int count;
	int status = kstrtouint(value, 0, &count);

	while (!status && count--) {
		function();
		/* With a reschedule pending, the probe's own path is two instructions longer. */
		cond_resched();
	}
	return status;
}

static const struct kernel_param_ops call_ops = { .set = call };
module_param_cb(call_short, &call_ops, probed_short, 0200);
module_param_cb(call_long, &call_ops, probed_long, 0200);
module_param_cb(call_trap, &call_ops, probed_trap, 0200);
module_param_cb(call_mover, &call_ops, probed_mover, 0200);
