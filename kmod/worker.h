/* SPDX-License-Identifier: GPL-2.0 */
/* Runs one set on a fresh thread that is bound to the CPU. */
#ifndef TSB_WORKER_H
#define TSB_WORKER_H

#include "core/plan.h"

int tsb_worker_run_set(struct tsb_plan *plan, u32 index);

#endif
