/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the CPUs of a team in step. */
#ifndef TSB_MEETING_H
#define TSB_MEETING_H

#include "plan.h"

/* A barrier for the team's CPUs. Returns -ECANCELED once team->stop is set. */
int tsb_team_meet(struct tsb_plan *plan);
/* Like tsb_team_meet(), but all CPUs leave within a few microseconds. */
int tsb_team_start_together(struct tsb_plan *plan);
void tsb_team_finish(struct tsb_plan *plan);
/* Whether every CPU has called tsb_team_finish() as often as this one. */
bool tsb_team_finished(const struct tsb_plan *plan);

#endif
