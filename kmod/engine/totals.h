/* SPDX-License-Identifier: GPL-2.0 */
/* Paoloni's totals over the ensembles of a run, and his test of validity. */
#ifndef TSB_TOTALS_H
#define TSB_TOTALS_H

#include "ensemble.h"

/* Starts zeroed. */
struct tsb_totals {
	u64 samples, min, previous_min, max_deviation;
	u32 spurious;
	struct tsb_moments minimums, variances, inlier_variances;
};

void tsb_totals_add(struct tsb_totals *totals,
		    const struct tsb_ensemble *ensemble);
bool tsb_totals_valid(const struct tsb_totals *totals, u32 step);

#endif
