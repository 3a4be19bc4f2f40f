/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A run with counters reads them just before and after every window. Each
 * ensemble of ticks is then followed by one of counts for each counter.
 */
#ifndef TSB_COUNTING_H
#define TSB_COUNTING_H

#include "set.h"

/* The open counters of one set, and the counts that they have given. */
struct tsb_counting {
	struct tsb_meters *meters; /* each ring defines this type */
	u64 chunk[TSB_CHUNK_SAMPLES][TSB_MAX_COUNTERS];
	u64 series[TSB_MAX_COUNTERS][TSB_MAX_COUNTED_SAMPLES];
};

/* Call this on the set's thread. A missing counter does not end the run. */
int tsb_counting_start(struct tsb_set *set);
/* Any thread may call this, once the set's thread has ended or crashed. */
void tsb_counting_stop(struct tsb_set *set);
/* Copies the latest chunk's counts into the series, starting at @place. */
void tsb_counting_keep(struct tsb_set *set, u32 place, u32 count);
int tsb_counting_emit(struct tsb_set *set, const struct tsb_ensemble *ticks);

/* The positive errno that keeps a counter from counting, or 0. */
static inline int tsb_counter_error(const struct tsb_report *report, u32 index)
{
	return report->value[TSCBENCH_R_COUNTER_ERRORS] >> 8 * index & 0xff;
}

void tsb_counter_give_up(struct tsb_plan *plan, u32 index, int code);

/* Each ring defines these. Opening returns NULL only when out of memory. */
struct tsb_meters *tsb_meters_open(struct tsb_plan *plan);
void tsb_meters_read(struct tsb_meters *meters, u64 totals[TSB_MAX_COUNTERS]);
void tsb_meters_close(struct tsb_meters *meters);

#endif
