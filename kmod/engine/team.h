/* SPDX-License-Identifier: GPL-2.0 */
/* What the CPUs of one run share, to keep in step. Often there is just one. */
#ifndef TSB_TEAM_H
#define TSB_TEAM_H

#include "ring.h"

/* Starts zeroed, except for size. */
struct tsb_team {
	u32 size;
	bool stop; /* ends the run; any thread may set it */
	bool another_round; /* the first lane's decision to run another round */
	u32 arrivals;
	u32 finishes;
};

#endif
