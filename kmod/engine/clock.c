// SPDX-License-Identifier: GPL-2.0
#include "clock.h"
#include "controls.h"

#define LONGEST_DELAY 1024
#define PASSES 2
#define LARGEST_STEP 128
/* A fractional step shows as a cluster of two or three adjacent values. */
#define WIDEST_CLUSTER 3

u32 tsb_step_of(const struct tsb_bin *bins, u32 count)
{
	u16 gaps[LARGEST_STEP + 1] = { 0 };
	u32 usual = 0, slack, total = 0, seen = 0;

	for (u32 i = 1, cluster = 0; i < count; i++) {
		u64 gap = bins[i].value - bins[cluster].value;

		if (bins[i].value == bins[i - 1].value + 1) {
			if (gap >= WIDEST_CLUSTER)
				return 1000;
			continue;
		}
		if (gap <= LARGEST_STEP && ++gaps[gap] > gaps[usual])
			usual = gap;
		cluster = i;
	}
	if (!usual)
		return 1000;
	slack = (usual + 4) / 8;
	for (u32 gap = usual - slack;
	     gap <= usual + slack && gap <= LARGEST_STEP; gap++) {
		total += gap * gaps[gap];
		seen += gaps[gap];
	}
	return total * 1000 / seen;
}

/* Times delays of every length, so that each value the TSC can give appears. */
int tsb_measure_step(struct tsb_clock *clock)
{
	tscbench_window window =
		tsb_delay->windows[TSCBENCH_FENCE_lfence_rdtsc][0];
	struct tsb_histogram *histogram = tsb_allocate(sizeof(*histogram));

	if (!histogram)
		return -ENOMEM;
	for (u32 i = 0; i < PASSES * LONGEST_DELAY; i++) {
		u64 ticks = window(i % LONGEST_DELAY, NULL);

		if (ticks <= TSB_MAX_TICKS)
			tsb_histogram_add(histogram, ticks, 1);
	}
	tsb_histogram_sort(histogram);
	clock->step = tsb_step_of(histogram->sorted, histogram->used);
	tsb_release(histogram);
	return 0;
}
