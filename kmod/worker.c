// SPDX-License-Identifier: GPL-2.0
#include <linux/completion.h>
#include <linux/kthread.h>
#include <linux/sched/task.h>

#include "worker.h"

struct worker {
	struct tsb_set *set;
	int status;
	struct completion done;
};

static int work(void *data)
{
	struct worker *worker = data;

	worker->status = tsb_set_run(worker->set);
	complete(&worker->done);
	return 0;
}

static int supervise(struct worker *worker, struct task_struct *thread)
{
	struct tsb_plan *plan = worker->set->plan;

	get_task_struct(thread);
	kthread_bind(thread, plan->request.cpu);
	wake_up_process(thread);
	/* A body that oopses takes the thread with it, and never completes. */
	while (!wait_for_completion_timeout(&worker->done, HZ / 2) &&
	       !(READ_ONCE(thread->flags) & PF_EXITING))
		;
	kthread_stop(thread);
	put_task_struct(thread);
	if (worker->status == -EOWNERDEAD)
		tsb_fail(
			&plan->error, worker->status,
			"'%s' crashed; the oops is in the kernel log, and the machine should be rebooted",
			plan->snippet->name);
	return worker->status;
}

int tsb_worker_run_set(struct tsb_plan *plan, u32 index)
{
	struct worker worker = { .set = tsb_set_create(plan, index),
				 .status = -EOWNERDEAD };
	struct task_struct *thread;
	int status;

	if (!worker.set)
		return plan->error.code;
	init_completion(&worker.done);
	thread = kthread_create_on_node(work, &worker,
					cpu_to_node(plan->request.cpu),
					"tscbench/%llu", plan->request.cpu);
	if (IS_ERR(thread))
		status = tsb_fail(
			&plan->error, PTR_ERR(thread),
			"cannot start a thread (error %ld); free some memory and run again",
			PTR_ERR(thread));
	else
		status = supervise(&worker, thread);
	tscbench_free(worker.set);
	return status;
}
