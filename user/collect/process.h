/* SPDX-License-Identifier: GPL-2.0 */
/* Runs each set of a plan in a fresh, pinned process, and watches it. */
#ifndef TSB_PROCESS_H
#define TSB_PROCESS_H

#include "engine/plan.h"

/* Takes a plan that tsb_plan_init() accepted, and its snippet's place in user_snippets. */
int run_in_processes(const struct tsb_plan *plan, int snippet,
		     struct tsb_error *error);

#endif
