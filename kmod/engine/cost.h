/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The net cost in fixed point, for users who have only debugfs. It follows
 * cost.py and zero.py in user/tscbench/analysis/estimate.
 */
#ifndef TSB_COST_H
#define TSB_COST_H

#include "plan.h"

/*
 * Starts zeroed. For each role it sums the ensembles' means and medians, in
 * thousandths of a tick.
 */
struct tsb_cost {
	struct tsb_moments means[TSCBENCH_ROLE_END];
	struct tsb_moments medians[TSCBENCH_ROLE_END];
};

enum tsb_cost_unit {
	TSB_COST_UNKNOWN,
	TSB_COST_INSTRUCTIONS,
	TSB_COST_TICKS, /* ticks and ns are valid */
	TSB_COST_CYCLES, /* cycles, ticks and ns are valid */
};

/* The cost of one execution, in thousandths of each unit. */
struct tsb_net_cost {
	enum tsb_cost_unit unit;
	s64 instructions, cycles, ticks, ns;
};

void tsb_cost_add(struct tsb_cost *cost, const struct tsb_ensemble *ensemble,
		  u32 weight);
struct tsb_net_cost tsb_cost_net(const struct tsb_cost *cost,
				 const struct tsb_plan *plan, bool emulated);

#endif
