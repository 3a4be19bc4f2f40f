// SPDX-License-Identifier: GPL-2.0
/* Hazard: the handlers run wherever the function does, even in an NMI. They take no lock. */
#include <linux/kprobes.h>
#include <linux/security.h>

#include "calls.h"
#include "engine/marking.h"
#include "engine/wide.h"

#ifdef CONFIG_KRETPROBES

#define QUEUE_SLOTS (1 << 18)
#define CALLS_IN_FLIGHT 1024
#define INTERRUPTED BIT_ULL(63)

struct entry {
	u64 tsc;
	unsigned int cpu;
	u32 interrupts;
};

static struct {
	struct kretprobe function, twin;
	struct kprobe function_pin, twin_pin;
	void (*twin_function)(void);
	struct task_struct *worker;
	struct pid *ancestor;
	bool ready, marking;
	int cpu; /* or -1 for any */
	u64 twin_ticks;
	atomic_long_t unqueued, migrated;
	/*
	 * A slot holds ticks plus one, and perhaps the INTERRUPTED bit. It is 0
	 * until its writer has finished.
	 */
	u64 *slots;
	u32 head, tail;
} probe;

/*
 * kprobes use ftrace where a function has an ftrace site, and a breakpoint trap
 * elsewhere. The twin must be probed in the same way, so there are two.
 */
static noinline __noclone void traced_twin(void)
{
	asm volatile("");
}

/* Like most first instructions, and unlike a return, a NOP is single-stepped. */
static noinline __noclone notrace void untraced_twin(void)
{
	asm volatile("nop");
}

static __always_inline u64 fenced_now(void)
{
	u64 now;

	asm volatile("lfence" ::: "memory");
	now = tsb_now();
	asm volatile("lfence" ::: "memory");
	return now;
}

/* A breakpoint trap is itself accounted as an NMI, which must be discounted. */
static __always_inline bool called_by_a_task(void)
{
	int count = preempt_count();

	if (!kprobe_ftrace(&probe.function.kp) && count & NMI_MASK)
		count -= NMI_OFFSET + HARDIRQ_OFFSET;
	return !(count & (NMI_MASK | HARDIRQ_MASK)) && !in_serving_softirq();
}

static __always_inline bool wanted(void)
{
	struct task_struct *task = current, *parent;

	if (!READ_ONCE(probe.ready))
		return false;
	if (probe.cpu >= 0 && probe.cpu != smp_processor_id())
		return false;
	if (!probe.ancestor)
		return !called_by_a_task() || task != probe.worker;
	if (!called_by_a_task())
		return false;
	/* Handlers cannot be preempted, which is enough for RCU. */
	for (; (parent = rcu_dereference_raw(task->real_parent)) != task;
	     task = parent)
		if (task_tgid(parent) == probe.ancestor)
			return true;
	return false;
}

/* The twin uses the same handlers, so it measures the same overhead. */
static int on_entry(struct kretprobe_instance *call, struct pt_regs *registers)
{
	struct entry *entry = (struct entry *)call->data;

	if (get_kretprobe(call) != &probe.twin && !wanted())
		return 1;
	entry->cpu = smp_processor_id();
	entry->interrupts = tsb_interrupts_before(entry->cpu);
	if (probe.marking)
		tsb_mark(TSCBENCH_MARK_OPEN, entry);
	entry->tsc = fenced_now();
	return 0;
}
NOKPROBE_SYMBOL(on_entry);

static __always_inline bool enqueue(u64 ticks)
{
	u32 head = READ_ONCE(probe.head);

	do {
		/* Pairs with the release in tsb_calls_next(). */
		if ((int)(head - smp_load_acquire(&probe.tail)) >= QUEUE_SLOTS)
			return false;
	} while (!try_cmpxchg(&probe.head, &head, head + 1));
	WRITE_ONCE(probe.slots[head % QUEUE_SLOTS], ticks + 1);
	return true;
}

static int on_return(struct kretprobe_instance *call, struct pt_regs *registers)
{
	u64 now = fenced_now();
	const struct entry *entry = (struct entry *)call->data;
	u64 ticks = now - entry->tsc;
	bool hit = entry->interrupts != tsb_interrupts(entry->cpu);
	bool of_twin = get_kretprobe(call) == &probe.twin;
	atomic_long_t *lost = NULL;

	if (of_twin)
		probe.twin_ticks = ticks;
	else if (entry->cpu != smp_processor_id())
		lost = &probe.migrated;
	else if (ticks > TSB_MAX_TICKS || !enqueue(ticks | hit * INTERRUPTED))
		lost = &probe.unqueued;
	if (lost)
		atomic_long_inc(lost);
	if (probe.marking && lost)
		tsb_mark(TSCBENCH_MARK_DISCARD, entry);
	else if (probe.marking)
		tsb_mark_end(entry, of_twin, hit);
	return 0;
}
NOKPROBE_SYMBOL(on_return);

unsigned long long tsb_calls_twin(unsigned long param, void *state)
{
	probe.twin_function();
	return READ_ONCE(probe.twin_ticks);
}

u32 tsb_calls_waiting(void)
{
	return READ_ONCE(probe.head) - probe.tail;
}

u64 tsb_calls_next(bool *interrupted)
{
	u64 *slot = &probe.slots[probe.tail % QUEUE_SLOTS], value;

	/*
	 * A writer on another CPU has claimed the slot, and is about to fill
	 * it.
	 */
	while (!(value = READ_ONCE(*slot)))
		cpu_relax();
	*slot = 0;
	/* Pairs with the acquire in enqueue(). */
	smp_store_release(&probe.tail, probe.tail + 1);
	*interrupted = value & INTERRUPTED;
	return (value & ~INTERRUPTED) - 1;
}

static void after_step(struct kprobe *pin, struct pt_regs *registers,
		       unsigned long flags)
{
}
NOKPROBE_SYMBOL(after_step);

/*
 * The kernel would later optimize some breakpoint probes into jumps, and the
 * function's probe would then cost less than the twin's. A second kprobe with a
 * post handler, the pin, prevents that.
 */
static int attach(struct kretprobe *kretprobe, struct kprobe *pin)
{
	int status;

	kretprobe->entry_handler = on_entry;
	kretprobe->handler = on_return;
	kretprobe->data_size = sizeof(struct entry);
	kretprobe->maxactive = CALLS_IN_FLIGHT + 4 * num_possible_cpus();
	status = register_kretprobe(kretprobe);
	if (status || kprobe_ftrace(&kretprobe->kp))
		return status;
	*pin = (struct kprobe){ .addr = kretprobe->kp.addr,
				.post_handler = after_step };
	status = register_kprobe(pin);
	if (status)
		unregister_kretprobe(kretprobe);
	return status;
}

static void detach(struct kretprobe *kretprobe, struct kprobe *pin)
{
	unregister_kretprobe(kretprobe);
	if (pin->post_handler)
		unregister_kprobe(pin);
}

static int explain(int status, const char *name, struct tsb_error *error)
{
	if (status == -ENOENT)
		return tsb_fail(
			error, status,
			"unknown function '%s': it is misspelt, inlined everywhere, or in a module that is not loaded; see /proc/kallsyms",
			name);
	if (status == -EINVAL)
		return tsb_fail(
			error, status,
			"the kernel forbids a probe on '%s': probes depend on it, or it is entry or init code; probe a caller of it",
			name);
	return tsb_fail(error, status,
			"cannot probe '%s' (error %d); try a caller of it",
			name, status);
}

static int attach_twin(struct tsb_error *error)
{
	probe.twin_function = kprobe_ftrace(&probe.function.kp) ? traced_twin :
								  untraced_twin;
	probe.twin.kp.addr = (kprobe_opcode_t *)probe.twin_function;
	if (attach(&probe.twin, &probe.twin_pin))
		return tsb_fail(
			error, -EIO,
			"cannot probe our own empty function, so the probe's cost is unknown; see dmesg");
	if (tsb_calls_twin(0, NULL))
		return 0;
	detach(&probe.twin, &probe.twin_pin);
	return tsb_fail(
		error, -EIO,
		"kprobes are switched off; write 1 to kprobes/enabled in debugfs");
}

int tsb_calls_arm(const struct tsb_request *request, struct pid *ancestor,
		  struct tsb_error *error)
{
	int status;

	/* register_kretprobe() does not check for lockdown. */
	if (security_locked_down(LOCKDOWN_KPROBES))
		return tsb_fail(
			error, -EPERM,
			"lockdown forbids probes; time a snippet, or use the target vm");
	memset(&probe, 0, sizeof(probe));
	probe.slots = tsb_allocate(QUEUE_SLOTS * sizeof(*probe.slots));
	if (!probe.slots)
		return tsb_fail(
			error, -ENOMEM,
			"no memory for the probe's queue; free some and run again");
	probe.worker = current;
	probe.ancestor = ancestor;
	probe.marking = request->marks;
	probe.cpu = request->every_cpu ? -1 : (int)request->cpu;
	probe.function.kp.symbol_name = request->snippet;
	status = attach(&probe.function, &probe.function_pin);
	if (status)
		explain(status, request->snippet, error);
	else if (attach_twin(error))
		detach(&probe.function, &probe.function_pin);
	if (error->code)
		tsb_release(probe.slots);
	else
		WRITE_ONCE(probe.ready, true);
	return error->code;
}

void tsb_calls_stop(struct tsb_report *report)
{
	detach(&probe.function, &probe.function_pin);
	/*
	 * A call is missed if no kretprobe instance is free, if it comes inside
	 * another probe's handler, or if our queue is full.
	 */
	report->value[TSCBENCH_R_MISSED_CALLS] =
		probe.function.nmissed + probe.function.kp.nmissed +
		atomic_long_read(&probe.unqueued);
	report->value[TSCBENCH_R_MIGRATED_CALLS] =
		atomic_long_read(&probe.migrated);
}

void tsb_calls_disarm(void)
{
	detach(&probe.twin, &probe.twin_pin);
	tsb_release(probe.slots);
}

#endif
