/* SPDX-License-Identifier: GPL-2.0 */
/* All that differs between ring 0 and ring 3, for the code in this folder. */
#ifndef TSB_RING_H
#define TSB_RING_H

#include <tscbench/snippet.h>

enum tsb_fault {
	TSB_FAULT_NONE,
	TSB_FAULT_MOVED,
	TSB_FAULT_IRQS,
	TSB_FAULT_PREEMPTION,
};

#ifdef __KERNEL__

#include <linux/ctype.h>
#include <linux/irqflags.h>
#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/preempt.h>
#include <linux/sched.h>
#include <linux/smp.h>
#include <linux/sort.h>

#define tsb_sort(base, count, compare) \
	sort(base, count, sizeof(*(base)), compare, NULL)
#define tsb_should_yield() need_resched()

static __always_inline enum tsb_fault tsb_sample(tscbench_window window,
						 unsigned long param,
						 void *state, unsigned int cpu,
						 u64 *ticks)
{
	enum tsb_fault fault = TSB_FAULT_NONE;
	unsigned long flags;
	int depth;

	preempt_disable();
	local_irq_save(flags);
	depth = preempt_count();
	/* Hot-unplug unbinds the thread. */
	if (unlikely(smp_processor_id() != cpu))
		fault = TSB_FAULT_MOVED;
	else
		*ticks = window(param, state);
	if (unlikely(!irqs_disabled())) {
		local_irq_disable();
		fault = TSB_FAULT_IRQS;
	}
	if (unlikely(preempt_count() != depth)) {
		preempt_count_set(depth);
		fault = TSB_FAULT_PREEMPTION;
	}
	local_irq_restore(flags);
	preempt_enable();
	return fault;
}

#else

#include <ctype.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;

#define U64_MAX (~0ULL)
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define READ_ONCE(x) (*(const volatile __typeof__(x) *)&(x))
#define WRITE_ONCE(x, value) (*(volatile __typeof__(x) *)&(x) = (value))
#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#define min_t(type, a, b) ((type)(a) < (type)(b) ? (type)(a) : (type)(b))
#define max_t(type, a, b) ((type)(a) > (type)(b) ? (type)(a) : (type)(b))
#define div64_u64(a, b) ((u64)(a) / (u64)(b))

#define tsb_sort(base, count, compare) \
	qsort(base, count, sizeof(*(base)), compare)
#define tsb_should_yield() false

static inline enum tsb_fault tsb_sample(tscbench_window window,
					unsigned long param, void *state,
					unsigned int cpu, u64 *ticks)
{
	(void)cpu;
	*ticks = window(param, state);
	return TSB_FAULT_NONE;
}

#endif

/* Unfenced: for deadlines, never for samples. */
static inline u64 tsb_now(void)
{
	u32 low, high;

	__asm__ __volatile__("rdtsc" : "=a"(low), "=d"(high));
	return (u64)high << 32 | low;
}

/* Each ring defines these. */

/* Why the method cannot be used here, or NULL if it can. */
const char *tsb_method_obstacle(enum tscbench_method method);
bool tsb_cpu_usable(unsigned int cpu);
/* The highest usable CPU: CPU 0 does most of the housekeeping. */
unsigned int tsb_default_cpu(void);

#endif
