// SPDX-License-Identifier: GPL-2.0
#include "totals.h"

/*
 * The TSC step of Paoloni's machine. His valid runs varied by this much, so a
 * finer TSC is not held to a stricter test.
 */
#define SMALLEST_TOLERANCE 4

void tsb_totals_add(struct tsb_totals *totals,
		    const struct tsb_ensemble *ensemble)
{
	if (!totals->samples || ensemble->min < totals->min)
		totals->min = ensemble->min;
	if (ensemble->min < totals->previous_min)
		totals->spurious++;
	totals->previous_min = ensemble->min;
	totals->samples += ensemble->all.count;
	totals->max_deviation = max_t(u64, totals->max_deviation,
				      ensemble->max - ensemble->min);
	tsb_moments_add(&totals->minimums, tsb_wide(ensemble->min), 1);
	tsb_moments_add(&totals->variances,
			tsb_moments_variance(&ensemble->all), 1);
	tsb_moments_add(&totals->inlier_variances,
			tsb_moments_variance(&ensemble->inliers), 1);
}

/* Values that flip between two steps have a variance of at most step^2 / 4. */
bool tsb_totals_valid(const struct tsb_totals *totals, u32 step)
{
	u32 step_in_ticks = (step + 999) / 1000;
	u64 tolerance = max_t(u32, step_in_ticks + 1, SMALLEST_TOLERANCE);
	u64 flip = tolerance * tolerance / 4;

	return tsb_wide_narrow(tsb_moments_variance(&totals->minimums)) <=
		       flip &&
	       tsb_wide_narrow(tsb_moments_variance(
		       &totals->inlier_variances)) <= flip * flip;
}
