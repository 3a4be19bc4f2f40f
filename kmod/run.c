// SPDX-License-Identifier: GPL-2.0
#include <asm/tsc.h>
#include <linux/signal.h>

#include "registry.h"
#include "run.h"
#include "worker.h"

#define MOST_IRQ_BUDGET_MS 1000

struct tsb_clock tsb_clock;
struct workqueue_struct *tsb_queue;

static DEFINE_MUTEX(lock);
/* The queued work holds the first one's reference. */
static struct tsb_run *active, *last;
static u32 next_id = 1;

static unsigned int irq_budget_ms = 250;

static int set_irq_budget(const char *value, const struct kernel_param *param)
{
	return param_set_uint_minmax(value, param, 1, MOST_IRQ_BUDGET_MS);
}

static const struct kernel_param_ops irq_budget_ops = {
	.set = set_irq_budget,
	.get = param_get_uint,
};
module_param_cb(irq_budget_ms, &irq_budget_ops, &irq_budget_ms, 0644);
MODULE_PARM_DESC(irq_budget_ms,
		 "A sample this long ends its run (1 to 1000, default 250)");

static void release(struct kref *references)
{
	struct tsb_run *run =
		container_of(references, struct tsb_run, references);

	tsb_stream_close(&run->stream);
	tsb_record_uninit(&run->record);
	kfree(run);
}

void tsb_run_put(struct tsb_run *run)
{
	if (run)
		kref_put(&run->references, release);
}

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

void tsb_run_cancel(struct tsb_run *run)
{
	WRITE_ONCE(run->plan.stop, true);
	wake_up(&run->stream.has_room);
}

static int emit(struct tsb_plan *plan, const struct tsb_ensemble *ensemble)
{
	struct tsb_run *run = container_of(plan, struct tsb_run, plan);
	struct tsb_ensemble lasting = *ensemble;

	lasting.samples = run->record.samples + run->record.sample_count;
	tsb_record_add(&run->record, ensemble);
	return tsb_stream_push(&run->stream, plan, &lasting);
}

static int breathe(struct tsb_plan *plan)
{
	cond_resched();
	return 0;
}

static struct tsb_run *create(const struct tsb_request *request, bool streamed,
			      struct tsb_error *error)
{
	struct tsb_run *run = kzalloc(sizeof(*run), GFP_KERNEL);
	struct tsb_plan *plan;

	if (!run) {
		tsb_fail(error, -ENOMEM,
			 "no memory for a run; free some and run again");
		return NULL;
	}
	plan = &run->plan;
	plan->request = *request;
	plan->clock = tsb_clock;
	plan->irq_budget_ms = READ_ONCE(irq_budget_ms);
	plan->emit = emit;
	plan->breathe = breathe;
	plan->snippet =
		tsb_registry_get(request->snippet, &run->owner, &plan->error);
	if (!plan->snippet || tsb_plan_init(plan)) {
		*error = plan->error;
		tsb_registry_put(run->owner);
		kfree(run);
		return NULL;
	}
	strscpy(run->name, plan->snippet->name, sizeof(run->name));
	strscpy(run->module, plan->snippet->module, sizeof(run->module));
	kref_init(&run->references);
	init_completion(&run->done);
	tsb_stream_init(&run->stream, streamed);
	return run;
}

static enum tscbench_state measure(struct tsb_run *run)
{
	struct tsb_plan *plan = &run->plan;
	int status = tsb_record_init(&run->record, plan);

	for (u32 set = 0; set < plan->request.sets && !status; set++)
		status = READ_ONCE(plan->stop) ? -ECANCELED :
						 tsb_worker_run_set(plan, set);
	tsb_record_close(&run->record);
	plan->snippet = NULL;
	tsb_registry_put(run->owner);

	if (status != -ECANCELED)
		return status ? TSCBENCH_STATE_FAILED : TSCBENCH_STATE_DONE;
	tsb_fail(&plan->error, status,
		 "the run was cancelled after %u of %llu ensembles",
		 run->record.row_count, plan->request.ensembles);
	return TSCBENCH_STATE_CANCELLED;
}

static void execute(struct work_struct *work)
{
	struct tsb_run *run = container_of(work, struct tsb_run, work);
	enum tscbench_state state = measure(run);

	/* Whoever sees the final state finds the result, and can start the next. */
	mutex_lock(&lock);
	smp_store_release(&run->state, state);
	if (active == run)
		active = NULL;
	complete_all(&run->done);
	swap(last, run);
	mutex_unlock(&lock);
	tsb_run_put(run);
}

struct tsb_run *tsb_run_start(const struct tsb_request *request, bool streamed,
			      struct tsb_error *error)
{
	struct tsb_run *run = create(request, streamed, error);

	if (!run)
		return NULL;
	snprintf(run->holder, sizeof(run->holder), "%s (pid %d)", current->comm,
		 task_tgid_nr(current));

	mutex_lock(&lock);
	/* A cancelled run is about to end, so the next may queue behind it. */
	if (active && !READ_ONCE(active->plan.stop)) {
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
	struct tsb_run *run = create(request, false, error);

	if (!run || measure(run) == TSCBENCH_STATE_DONE)
		return run;
	*error = run->plan.error;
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
	struct tsb_request request = { 0 };
	struct tsb_run *run;

	if (tsb_request_parse(&request, line, error))
		return error->code;
	run = tsb_run_start(&request, false, error);
	if (!run)
		return error->code;
	if (wait_unless_told_to_stop(run)) {
		tsb_run_cancel(run);
		wait_for_completion_timeout(&run->done, HZ);
		tsb_fail(error, -EINTR,
			 "a signal ended the run; what it measured is kept");
	} else {
		*error = run->plan.error;
	}
	tsb_run_put(run);
	return error->code;
}

int tsb_runs_init(void)
{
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

void tsb_runs_uninit(void)
{
	struct tsb_run *run = tsb_run_active();

	if (run)
		tsb_run_cancel(run);
	tsb_run_put(run);
	destroy_workqueue(tsb_queue);
	tsb_run_put(last);
}
