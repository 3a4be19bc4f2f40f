/* SPDX-License-Identifier: GPL-2.0 */
/* What the module keeps of a run. Only the snippet gets rows and samples. */
#ifndef TSB_RECORD_H
#define TSB_RECORD_H

#include "core/cost.h"
#include "totals.h"

struct tsb_row {
	u64 min, max_deviation;
	struct tsb_wide variance;
};

/* Starts zeroed. */
struct tsb_record {
	bool live;
	struct tsb_totals totals;
	struct tsb_cost cost;
	struct tsb_histogram *histogram;
	u64 unbinned; /* samples missing from the histogram */
	struct tsb_row *rows;
	u32 row_count;
	u64 *samples;
	size_t sample_count;
	/* The counts of those samples, in the order in which they came. */
	u64 *counts;
	size_t counts_kept;
	/* By counter, and for the snippet and its twin. */
	struct tsb_tally {
		u64 events, samples;
	} tallies[TSB_MAX_COUNTERS][TSCBENCH_ROLE_TWIN + 1];
};

int tsb_record_init(struct tsb_record *record, struct tsb_plan *plan);
void tsb_record_uninit(struct tsb_record *record);
/* Returns a copy of the ensemble's samples that lasts as long as the record. */
u64 *tsb_record_add(struct tsb_record *record,
		    const struct tsb_ensemble *ensemble);
void tsb_record_close(struct tsb_record *record);

#endif
