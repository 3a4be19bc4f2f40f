/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the CPUs of a team in step. */
#ifndef TSB_MEETING_H
#define TSB_MEETING_H

#include "plan.h"

/* Waits for all the others. Gives -ECANCELED once stop is set. */
int tsb_team_meet(struct tsb_plan *plan);
/* The same, and then all leave within microseconds of each other. */
int tsb_team_start_together(struct tsb_plan *plan);
void tsb_team_finish(struct tsb_plan *plan);
/* Whether all have called tsb_team_finish() as often as this one. */
bool tsb_team_finished(const struct tsb_plan *plan);

#endif
