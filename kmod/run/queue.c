// SPDX-License-Identifier: GPL-2.0
#include <asm/tsc.h>
#include <linux/signal.h>

#include "lanes.h"
#include "queue.h"
#include "registry.h"

struct workqueue_struct *tsb_queue;

/* Guards the three below. The queued work holds the active run's reference. */
static DEFINE_MUTEX(lock);
static struct tsb_run *active, *last;
static u32 next_id = 1;

static struct tsb_run *get(struct tsb_run *const *slot)
{
	struct tsb_run *run;

	mutex_lock(&lock);
	run = *slot;
	if (run)
		kref_get(&run->references);
	mutex_unlock(&lock);
	return run;
}

struct tsb_run *tsb_run_active(void)
{
	return get(&active);
}

struct tsb_run *tsb_run_last(void)
{
	return get(&last);
}

static void execute(struct work_struct *work)
{
	struct tsb_run *run = container_of(work, struct tsb_run, work);
	enum tscbench_state state = tsb_lanes_measure(run);

	/*
	 * Do all this under the lock, so that whoever sees the final state also
	 * finds the result, and can start the next run.
	 */
	mutex_lock(&lock);
	smp_store_release(&run->state, state);
	if (active == run)
		active = NULL;
	complete_all(&run->done);
	swap(last, run);
	mutex_unlock(&lock);
	tsb_run_put(run);
}

struct tsb_request *tsb_request_new(struct tsb_error *error)
{
	struct tsb_request *request = kzalloc(sizeof(*request), GFP_KERNEL);

	if (!request)
		tsb_fail(error, -ENOMEM,
			 "no memory for a request; free some and run again");
	return request;
}

struct tsb_run *tsb_run_start(const struct tsb_request *request, bool streamed,
			      struct tsb_error *error)
{
	struct tsb_run *run = tsb_lanes_create(request, streamed, error);

	if (!run)
		return NULL;
	snprintf(run->holder, sizeof(run->holder), "%s (pid %d)", current->comm,
		 task_tgid_nr(current));

	mutex_lock(&lock);
	/* A cancelled run is about to end, so the next may queue behind it. */
	if (active && !READ_ONCE(active->cancelled)) {
		tsb_fail(
			error, -EBUSY,
			"%s is running '%s' as run %u; wait for it, or end that process",
			active->holder, active->name, active->id);
		mutex_unlock(&lock);
		tsb_registry_put(run->owner);
		tsb_run_put(run);
		return NULL;
	}
	run->id = next_id++;
	active = run;
	kref_get(&run->references);
	INIT_WORK(&run->work, execute);
	queue_work(tsb_queue, &run->work);
	mutex_unlock(&lock);
	return run;
}

struct tsb_run *tsb_run_inline(const struct tsb_request *request,
			       struct tsb_error *error)
{
	struct tsb_run *run = tsb_lanes_create(request, false, error);

	if (!run || tsb_lanes_measure(run) == TSCBENCH_STATE_DONE)
		return run;
	*error = run->error;
	tsb_run_put(run);
	return NULL;
}

/* A shell's SIGCHLD, or a resized window, must not end a run. */
static int wait_unless_told_to_stop(struct tsb_run *run)
{
	sigset_t others, before;
	int status;

	siginitsetinv(&others, sigmask(SIGINT) | sigmask(SIGTERM) |
				       sigmask(SIGHUP) | sigmask(SIGQUIT) |
				       sigmask(SIGKILL) | sigmask(SIGSTOP));
	sigprocmask(SIG_BLOCK, &others, &before);
	status = wait_for_completion_interruptible(&run->done);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return status;
}

int tsb_run_line(char *line, struct tsb_error *error)
{
	struct tsb_request *request = tsb_request_new(error);
	struct tsb_run *run = NULL;

	if (request && !tsb_request_parse(request, line, error))
		run = tsb_run_start(request, false, error);
	kfree(request);
	if (!run)
		return error->code;
	if (wait_unless_told_to_stop(run)) {
		tsb_run_cancel(run);
		wait_for_completion_timeout(&run->done, HZ);
		tsb_fail(error, -EINTR,
			 "a signal ended the run; what it measured is kept");
	} else {
		*error = run->error;
	}
	tsb_run_put(run);
	return error->code;
}

int tsb_queue_init(void)
{
	if (tsb_method_obstacle(TSCBENCH_METHOD_lfence)) {
		pr_err("this CPU has no SSE2, and so no LFENCE\n");
		return -ENODEV;
	}
	tsb_clock.khz = tsc_khz;
	if (!tsb_clock.khz) {
		pr_err("the kernel could not calibrate the TSC; boot with tsc_early_khz= set to its rate\n");
		return -ENODEV;
	}
	if (tsb_measure_step(&tsb_clock))
		return -ENOMEM;
	tsb_queue = alloc_ordered_workqueue("tscbench", 0);
	return tsb_queue ? 0 : -ENOMEM;
}

void tsb_queue_uninit(void)
{
	struct tsb_run *run = tsb_run_active();

	if (run)
		tsb_run_cancel(run);
	tsb_run_put(run);
	destroy_workqueue(tsb_queue);
	tsb_run_put(last);
}
