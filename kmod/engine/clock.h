/* SPDX-License-Identifier: GPL-2.0 */
/* The rate and the granularity of the TSC. */
#ifndef TSB_CLOCK_H
#define TSB_CLOCK_H

#include "histogram.h"

struct tsb_clock {
	u32 khz;
	u32 step; /* in thousandths of a tick; 24.45 ticks on some AMD parts */
};

/* The step that these ascending values move in. */
u32 tsb_step_of(const struct tsb_bin *bins, u32 count);
int tsb_measure_step(struct tsb_clock *clock);

#endif
