/* SPDX-License-Identifier: GPL-2.0 */
/* The life of a run. One goes on at a time, on the queue. */
#ifndef TSB_RUN_H
#define TSB_RUN_H

#include <linux/completion.h>
#include <linux/kref.h>
#include <linux/workqueue.h>

#include "record.h"
#include "stream.h"

struct tsb_worker {
	int (*job)(struct tsb_set *set);
	struct tsb_set *set;
	struct task_struct *thread;
	struct completion done;
};

/* One CPU's part of a run. */
struct tsb_lane {
	struct tsb_run *run;
	struct tsb_plan plan;
	struct tsb_worker worker;
	struct tsb_record record;
};

struct tsb_run {
	struct kref references;
	u32 id;
	char holder[64];
	/* Copies, as a result outlives the snippet's module. */
	char name[2 * TSCBENCH_NAME_SIZE];
	char module[MODULE_NAME_LEN];
	struct module *owner;
	struct pid *ancestor; /* of the tasks whose calls a probe counts */

	bool cancelled, armed;
	struct tsb_team team;
	struct tsb_stream stream;
	/* The error, records and reports may be read once the state is final. */
	enum tscbench_state state;
	struct tsb_error error;

	struct work_struct work;
	struct completion done;
	struct tsb_lane lanes[];
};

extern struct tsb_clock tsb_clock;
extern struct workqueue_struct *tsb_queue;

int tsb_runs_init(void);
/* Cancels the run in progress and waits for the queue. */
void tsb_runs_uninit(void);

/* Too large for a 32-bit stack. Release it with kfree(). */
struct tsb_request *tsb_request_new(struct tsb_error *error);

/* These return a reference, or NULL with the reason. */
struct tsb_run *tsb_run_start(const struct tsb_request *request, bool streamed,
			      struct tsb_error *error);
/* For work that is on the queue already. The result does not become the last. */
struct tsb_run *tsb_run_inline(const struct tsb_request *request,
			       struct tsb_error *error);
/* Runs a line to its end, or until a signal. Cuts the line up. */
int tsb_run_line(char *line, struct tsb_error *error);

void tsb_run_cancel(struct tsb_run *run);
void tsb_run_put(struct tsb_run *run);

/* These return a reference, or NULL if there is no such run. */
struct tsb_run *tsb_run_active(void);
struct tsb_run *tsb_run_last(void);

static inline const struct tsb_request *
tsb_run_request(const struct tsb_run *run)
{
	return &run->lanes[0].plan.request;
}

static inline enum tscbench_state tsb_run_state(const struct tsb_run *run)
{
	/* Pairs with the release in execute(). */
	return smp_load_acquire(&run->state);
}

#endif
