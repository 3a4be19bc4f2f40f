/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a request into a run with a lane for each CPU, and measures it. */
#ifndef TSB_LANES_H
#define TSB_LANES_H

#include "run.h"

/*
 * Returns a reference, or NULL. The snippet's module stays pinned until
 * tsb_lanes_measure() ends.
 */
struct tsb_run *tsb_lanes_create(const struct tsb_request *request,
				 bool streamed, struct tsb_error *error);
/* Returns the final state, and sets the run's error. */
enum tscbench_state tsb_lanes_measure(struct tsb_run *run);

#endif
