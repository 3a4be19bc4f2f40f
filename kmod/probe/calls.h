/* SPDX-License-Identifier: GPL-2.0 */
/* The kretprobes, and the queue of times that they fill. For one run at a time. */
#ifndef TSB_CALLS_H
#define TSB_CALLS_H

#include <linux/pid.h>

#include "engine/report.h"
#include "engine/request.h"

/*
 * Starts timing calls. With an @ancestor, only the calls of its descendants
 * count; with NULL, all but those of the calling thread.
 */
int tsb_calls_arm(const struct tsb_request *request, struct pid *ancestor,
		  struct tsb_error *error);
/* No call is queued after this, but the twin still works. */
void tsb_calls_stop(struct tsb_report *report);
void tsb_calls_disarm(void);

u32 tsb_calls_waiting(void);
/* Returns the ticks of the oldest queued call. The queue must not be empty. */
u64 tsb_calls_next(bool *interrupted);
/* A window whose body is the call of an empty function under the same probe. */
unsigned long long tsb_calls_twin(unsigned long param, void *state);

#endif
