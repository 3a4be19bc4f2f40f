/* SPDX-License-Identifier: GPL-2.0 */
/* Starts runs, one at a time, and remembers the active one and the last. */
#ifndef TSB_QUEUE_H
#define TSB_QUEUE_H

#include "run.h"

extern struct workqueue_struct *tsb_queue;

int tsb_queue_init(void);
/* Cancels the run in progress and waits for the queue. */
void tsb_queue_uninit(void);

/*
 * Allocates a request, as one is too large for a 32-bit kernel's stack. Release
 * it with kfree().
 */
struct tsb_request *tsb_request_new(struct tsb_error *error);

/* These return a reference, or NULL with the reason. */
struct tsb_run *tsb_run_start(const struct tsb_request *request, bool streamed,
			      struct tsb_error *error);
/*
 * Measures at once, for a caller that is itself running on tsb_queue. The
 * result does not become the last run.
 */
struct tsb_run *tsb_run_inline(const struct tsb_request *request,
			       struct tsb_error *error);
/* Executes a run line and waits for its end, or a signal. Modifies @line. */
int tsb_run_line(char *line, struct tsb_error *error);

/* These return a reference, or NULL if there is no such run. */
struct tsb_run *tsb_run_active(void);
struct tsb_run *tsb_run_last(void);

#endif
