/* SPDX-License-Identifier: GPL-2.0 */
/* The net cost in fixed point, for those who have only debugfs. */
#ifndef TSB_COST_H
#define TSB_COST_H

#include <linux/seq_file.h>

#include "core/ensemble.h"

/* Starts zeroed. By role, over its ensembles, in thousandths of a tick. */
struct tsb_cost {
	struct tsb_moments means[TSCBENCH_ROLE_END];
	struct tsb_moments medians[TSCBENCH_ROLE_END];
};

void tsb_cost_add(struct tsb_cost *cost, const struct tsb_ensemble *ensemble,
		  u32 weight);
void tsb_cost_show(struct seq_file *file, const struct tsb_cost *cost, u32 khz,
		   u32 batch);
void tsb_show_thousandths(struct seq_file *file, const char *key, s64 value);

#endif
