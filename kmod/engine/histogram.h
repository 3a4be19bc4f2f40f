/* SPDX-License-Identifier: GPL-2.0 */
/* Counts samples by exact value, and reduces them to an ensemble. */
#ifndef TSB_HISTOGRAM_H
#define TSB_HISTOGRAM_H

#include "ensemble.h"

#define TSB_MAX_BINS 4096
#define TSB_SLOT_BITS 13

/* Starts zeroed. */
struct tsb_histogram {
	u32 step; /* of the TSC, in thousandths of a tick */
	/* Halves how far above the median an inlier may lie. Resetting clears it. */
	bool tight_outlier_limit;
	u32 used;
	/* Samples that found no bin, and the median and limit for them. */
	struct tsb_ensemble overflow;
	u16 used_slots[TSB_MAX_BINS];
	struct tsb_bin sorted[TSB_MAX_BINS];
	/* A hash table. A key is the value plus one, so that 0 is a free slot. */
	u64 keys[1 << TSB_SLOT_BITS];
	u64 counts[1 << TSB_SLOT_BITS];
};

void tsb_histogram_reset(struct tsb_histogram *histogram, u32 step);
void tsb_histogram_add(struct tsb_histogram *histogram, u64 value, u64 times);
void tsb_histogram_add_samples(struct tsb_histogram *histogram,
			       const u64 *samples, u32 count);
/* Fills sorted[0..used). */
void tsb_histogram_sort(struct tsb_histogram *histogram);
/* Needs at least one sample. The ensemble's bins point into the histogram. */
void tsb_histogram_reduce(struct tsb_histogram *histogram,
			  struct tsb_ensemble *ensemble);

#endif
