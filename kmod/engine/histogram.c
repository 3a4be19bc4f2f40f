// SPDX-License-Identifier: GPL-2.0
#include "histogram.h"

#define OUTLIER_STEPS 10

static u32 home_slot(u64 value)
{
	return (u32)value * 0x9e3779b1u >> (32 - TSB_SLOT_BITS);
}

static int by_value(const void *left, const void *right)
{
	const struct tsb_bin *a = left, *b = right;

	return (a->value > b->value) - (a->value < b->value);
}

void tsb_histogram_reset(struct tsb_histogram *histogram, u32 step)
{
	while (histogram->used)
		histogram->keys[histogram->used_slots[--histogram->used]] = 0;
	memset(&histogram->overflow, 0, sizeof(histogram->overflow));
	histogram->step = step;
	histogram->tight_outlier_limit = false;
}

void tsb_histogram_sort(struct tsb_histogram *histogram)
{
	for (u32 i = 0; i < histogram->used; i++) {
		u32 slot = histogram->used_slots[i];

		histogram->sorted[i].value = histogram->keys[slot] - 1;
		histogram->sorted[i].count = histogram->counts[slot];
	}
	tsb_sort(histogram->sorted, histogram->used, by_value);
}

/* Starts an ensemble with the median and outlier limit of the sorted bins. */
static void start_ensemble(const struct tsb_histogram *histogram,
			   struct tsb_ensemble *ensemble)
{
	const struct tsb_bin *bin = histogram->sorted;
	u64 total = 0, seen = bin->count;

	for (u32 i = 0; i < histogram->used; i++)
		total += bin[i].count;
	while (2 * seen < total)
		seen += (++bin)->count;
	*ensemble = (struct tsb_ensemble){
		.min = U64_MAX,
		.interrupted = TSB_NOT_WATCHED,
		.median = bin->value,
		.limit = bin->value +
			 (bin->value >> histogram->tight_outlier_limit) +
			 OUTLIER_STEPS * histogram->step / 1000,
	};
}

static void tally(struct tsb_ensemble *ensemble, u64 value, u64 times)
{
	ensemble->min = min_t(u64, ensemble->min, value);
	ensemble->max = max_t(u64, ensemble->max, value);
	tsb_moments_add(&ensemble->all, tsb_wide(value), times);
	if (value <= ensemble->limit)
		tsb_moments_add(&ensemble->inliers, tsb_wide(value), times);
}

/*
 * Handles a sample that finds all bins taken. It is not stored, so it must be
 * classed as inlier or outlier now. The first such sample therefore fixes the
 * median and the limit from the thousands before it, and all sums stay exact.
 */
static void tally_overflow(struct tsb_histogram *histogram, u64 value,
			   u64 times)
{
	if (!histogram->overflow.all.count) {
		tsb_histogram_sort(histogram);
		start_ensemble(histogram, &histogram->overflow);
	}
	tally(&histogram->overflow, value, times);
}

void tsb_histogram_add(struct tsb_histogram *histogram, u64 value, u64 times)
{
	u64 *keys = histogram->keys;
	u32 slot = home_slot(value);

	while (keys[slot] && keys[slot] != value + 1)
		slot = (slot + 1) % ARRAY_SIZE(histogram->keys);
	if (!keys[slot]) {
		if (histogram->used == TSB_MAX_BINS) {
			tally_overflow(histogram, value, times);
			return;
		}
		keys[slot] = value + 1;
		histogram->counts[slot] = 0;
		histogram->used_slots[histogram->used++] = slot;
	}
	histogram->counts[slot] += times;
}

void tsb_histogram_add_samples(struct tsb_histogram *histogram,
			       const u64 *samples, u32 count)
{
#pragma GCC unroll 8
	for (u32 i = 0; i < count; i++) {
		u32 slot = home_slot(samples[i]);

		if (likely(histogram->keys[slot] == samples[i] + 1))
			histogram->counts[slot]++;
		else
			tsb_histogram_add(histogram, samples[i], 1);
	}
}

void tsb_histogram_reduce(struct tsb_histogram *histogram,
			  struct tsb_ensemble *ensemble)
{
	tsb_histogram_sort(histogram);
	if (histogram->overflow.all.count)
		*ensemble = histogram->overflow;
	else
		start_ensemble(histogram, ensemble);
	ensemble->overflow = ensemble->all.count;
	ensemble->bins = histogram->sorted;
	ensemble->bin_count = histogram->used;
	for (u32 i = 0; i < histogram->used; i++)
		tally(ensemble, ensemble->bins[i].value,
		      ensemble->bins[i].count);
}
