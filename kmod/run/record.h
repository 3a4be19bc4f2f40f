/* SPDX-License-Identifier: GPL-2.0 */
/* What the module keeps of a run. Only the snippet gets rows and samples. */
#ifndef TSB_RECORD_H
#define TSB_RECORD_H

#include "engine/cost.h"
#include "engine/totals.h"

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
	size_t sample_count, sample_room;
	/* Indexed by counter, and then by role: the snippet or its twin. */
	struct tsb_tally {
		u64 events, samples;
	} tallies[TSB_MAX_COUNTERS][TSCBENCH_ROLE_TWIN + 1];
};

/*
 * A @streamed run sends its raw samples to a netlink client, so it keeps only
 * the first 2 MiB of them for debugfs.
 */
int tsb_record_init(struct tsb_record *record, struct tsb_plan *plan,
		    bool streamed);
void tsb_record_uninit(struct tsb_record *record);
void tsb_record_add(struct tsb_record *record,
		    const struct tsb_ensemble *ensemble);
/* Call this after the last ensemble, and before reading the record. */
void tsb_record_close(struct tsb_record *record);

#endif
