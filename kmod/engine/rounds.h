/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the rounds of one set. A round is one ensemble of each role. */
#ifndef TSB_ROUNDS_H
#define TSB_ROUNDS_H

#include "set.h"

/* These leave the reason for a failure in plan->error. */
struct tsb_set *tsb_set_create(struct tsb_plan *plan, u32 index);
/* Call it on a fresh thread bound to the CPU. Gives -ECANCELED once the team stops. */
int tsb_set_run(struct tsb_set *set);
int tsb_round_run(struct tsb_set *set, unsigned long param, void *state);

void tsb_set_destroy(struct tsb_set *set);

#endif
