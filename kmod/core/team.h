/* SPDX-License-Identifier: GPL-2.0 */
/* What the CPUs of one run share, to keep in step. Often there is just one. */
#ifndef TSB_TEAM_H
#define TSB_TEAM_H

#include "ring.h"

/* Starts zeroed, but for the size. */
struct tsb_team {
	u32 size;
	bool stop; /* anyone may set it */
	bool go_on; /* the leader's word on another round */
	u32 arrivals;
	u32 finishes;
};

struct tsb_plan;

/* Waits for all the others. Gives -ECANCELED once stop is set. */
int tsb_team_meet(struct tsb_plan *plan);
/* The same, and then all leave within microseconds of each other. */
int tsb_team_start_together(struct tsb_plan *plan);
void tsb_team_finish(struct tsb_plan *plan);
/* Whether all have called tsb_team_finish() as often as this one. */
bool tsb_team_finished(const struct tsb_plan *plan);

#endif
