/* SPDX-License-Identifier: GPL-2.0 */
/* Times the live calls of a kernel function. */
#ifndef TSB_PROBE_H
#define TSB_PROBE_H

#include "run.h"

/* Gives the plan its twin and its source of samples. */
int tsb_probe_prepare(struct tsb_plan *plan);
/* The job of a probe's only set. It ends when the run is cancelled or time is up. */
int tsb_probe_job(struct tsb_set *set);

#endif
