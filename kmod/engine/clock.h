/* SPDX-License-Identifier: GPL-2.0 */
/* The rate and the granularity of the TSC. */
#ifndef TSB_CLOCK_H
#define TSB_CLOCK_H

#include "histogram.h"

struct tsb_clock {
	u32 khz;
	/*
	 * The TSC's increment, in thousandths of a tick. Some AMD parts advance
	 * 24.45 ticks at a time.
	 */
	u32 step;
};

/* Infers the TSC's step from the gaps between bins, which must be sorted. */
u32 tsb_step_of(const struct tsb_bin *bins, u32 count);
int tsb_measure_step(struct tsb_clock *clock);

#endif
