/* SPDX-License-Identifier: GPL-2.0 */
/* Exact sums and variances, in 256 bits. */
#ifndef TSB_WIDE_H
#define TSB_WIDE_H

#include "ring.h"

/*
 * Samples stay below 2^40 and a run below 2^20 ensembles, so the largest
 * intermediate value, in the variance of variances, stays below 2^196.
 */
#define TSB_MAX_TICKS ((1ULL << 40) - 1)
#define TSB_WIDE_LIMBS 8
#define TSB_WIDE_TEXT_SIZE 80

struct tsb_wide {
	u32 limb[TSB_WIDE_LIMBS]; /* least significant first */
};

struct tsb_moments {
	u64 count;
	struct tsb_wide sum;
	struct tsb_wide squares;
};

struct tsb_wide tsb_wide(u64 value);
/* Saturates at U64_MAX. */
u64 tsb_wide_narrow(struct tsb_wide value);
/* Returns decimal text inside @buffer, which needs TSB_WIDE_TEXT_SIZE bytes. */
const char *tsb_wide_format(struct tsb_wide value, char *buffer);

void tsb_moments_add(struct tsb_moments *moments, struct tsb_wide value,
		     u64 times);

/* These round down, and need a count from 1 to 2^32 - 1. */
struct tsb_wide tsb_moments_mean(const struct tsb_moments *moments, u32 scale);
struct tsb_wide tsb_moments_variance(const struct tsb_moments *moments);

#endif
