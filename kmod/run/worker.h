/* SPDX-License-Identifier: GPL-2.0 */
/* Runs one set on fresh threads, each bound to its CPU. */
#ifndef TSB_WORKER_H
#define TSB_WORKER_H

#include "run.h"

/* A failure stops the team, and leaves its reason in that lane's plan. */
void tsb_workers_run(struct tsb_run *run, u32 index,
		     int (*job)(struct tsb_set *set));

#endif
