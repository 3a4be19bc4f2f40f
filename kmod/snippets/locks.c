// SPDX-License-Identifier: GPL-2.0
/* Lock and unlock. The locks are shared, so several CPUs contend for them. */
#include <linux/mutex.h>
#include <linux/rcupdate.h>
#include <linux/rwsem.h>
#include <linux/seqlock.h>
#include <linux/spinlock.h>

#include "engine/set.h"

static DEFINE_SPINLOCK(spin);
static DEFINE_RAW_SPINLOCK(raw_spin);
static DEFINE_MUTEX(mutex);
static DECLARE_RWSEM(rwsem);
static DEFINE_SEQLOCK(seqlock);

/*
 * One run may take these locks in a softirq and the next outside one. Runs
 * never overlap, so a lockdep class for each context avoids a false report.
 */
static int class_by_context(unsigned long param, void **state)
{
	static struct {
		struct lock_class_key spin, raw_spin, seqlock, seqcount;
	} keys[TSCBENCH_CONTEXT_COUNT];
	struct tsb_set *set = tsb_current_set();
	/* If there is no set, the CPU has gone offline and the run will end. */
	enum tscbench_context context = set ? set->plan->context :
					      TSCBENCH_TASK;

	lockdep_set_class(&spin, &keys[context].spin);
	lockdep_set_class(&raw_spin, &keys[context].raw_spin);
	lockdep_set_class(&seqlock.lock, &keys[context].seqlock);
	lockdep_set_class(&seqlock.seqcount.seqcount, &keys[context].seqcount);
	return 0;
}

TSCBENCH(lock_spin, .description = "spin_lock and unlock",
	 .setup = class_by_context, .needs = TSCBENCH_NEEDS_SPINLOCK)
{
	spin_lock(&spin);
	spin_unlock(&spin);
}

TSCBENCH(lock_spin_irqsave, .description = "spin_lock_irqsave and unlock",
	 .setup = class_by_context, .context = TSCBENCH_PREEMPT_OFF,
	 .needs = TSCBENCH_NEEDS_SPINLOCK)
{
	unsigned long flags;

	spin_lock_irqsave(&spin, flags);
	spin_unlock_irqrestore(&spin, flags);
}

TSCBENCH(lock_raw_spin, .description = "raw_spin_lock and unlock",
	 .setup = class_by_context)
{
	raw_spin_lock(&raw_spin);
	raw_spin_unlock(&raw_spin);
}

TSCBENCH(lock_mutex, .description = "mutex_lock and unlock",
	 .needs = TSCBENCH_NEEDS_SLEEP)
{
	mutex_lock(&mutex);
	mutex_unlock(&mutex);
}

TSCBENCH(lock_rwsem_read, .description = "down_read and up_read",
	 .needs = TSCBENCH_NEEDS_SLEEP)
{
	down_read(&rwsem);
	up_read(&rwsem);
}

TSCBENCH(lock_rwsem_write, .description = "down_write and up_write",
	 .needs = TSCBENCH_NEEDS_SLEEP)
{
	down_write(&rwsem);
	up_write(&rwsem);
}

TSCBENCH(lock_seq_read, .description = "read_seqbegin and read_seqretry",
	 .setup = class_by_context, .needs = TSCBENCH_NEEDS_SPINLOCK)
{
	tscbench_keep(read_seqretry(&seqlock, read_seqbegin(&seqlock)));
}

TSCBENCH(lock_seq_write, .description = "write_seqlock and unlock",
	 .setup = class_by_context, .needs = TSCBENCH_NEEDS_SPINLOCK)
{
	write_seqlock(&seqlock);
	write_sequnlock(&seqlock);
}

TSCBENCH(lock_rcu_read, .description = "rcu_read_lock and unlock")
{
	rcu_read_lock();
	rcu_read_unlock();
}
