// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>

#include "record.h"

#define SAMPLES_KEPT_OF_A_STREAM (1 << 18)

int tsb_record_init(struct tsb_record *record, struct tsb_plan *plan,
		    bool streamed)
{
	u64 raw = plan->samples_to_keep;
	u64 kept = streamed ? min_t(u64, raw, SAMPLES_KEPT_OF_A_STREAM) : raw;
	/* The set holds one ensemble's samples too, and the stream a copy of them. */
	u64 in_flight = min(raw, plan->request.samples) * (1 + streamed);
	u64 row_bytes = plan->request.ensembles * sizeof(*record->rows);
	u64 total = sizeof(*record->histogram) + row_bytes +
		    (kept + in_flight) * sizeof(u64);

	record->live = plan->request.probe;
	/*
	 * Check for free memory first, so that a large run neither evicts the
	 * page cache nor wakes the OOM killer.
	 */
	if (total <= SIZE_MAX &&
	    (long)(total >> PAGE_SHIFT) <= si_mem_available() / 2) {
		record->histogram = tsb_allocate(sizeof(*record->histogram));
		record->rows = tsb_allocate(row_bytes);
		record->samples = tsb_allocate(kept * sizeof(u64));
		record->sample_room = kept;
	}
	if (record->histogram && record->rows && record->samples)
		return 0;
	tsb_record_uninit(record);
	return tsb_fail(
		&plan->error, -ENOMEM,
		"the run needs %llu KiB, more than this machine can spare; ask for fewer ensembles or raw samples",
		total >> 10);
}

void tsb_record_uninit(struct tsb_record *record)
{
	tsb_release(record->histogram);
	tsb_release(record->rows);
	tsb_release(record->samples);
	memset(record, 0, sizeof(*record));
}

static void add_samples(struct tsb_record *record,
			const struct tsb_ensemble *ensemble)
{
	size_t count = min_t(size_t, ensemble->sample_count,
			     record->sample_room - record->sample_count);

	memcpy(record->samples + record->sample_count, ensemble->samples,
	       count * sizeof(u64));
	record->sample_count += count;
}

static void add_counts(struct tsb_record *record,
		       const struct tsb_ensemble *ensemble)
{
	struct tsb_tally *tally;

	if (ensemble->role > TSCBENCH_ROLE_TWIN)
		return;
	tally = &record->tallies[ensemble->counter - 1][ensemble->role];
	tally->samples += ensemble->all.count;
	/* Every count must have a bin, or the sum below would miss some. */
	BUILD_BUG_ON(TSB_MAX_COUNTED_SAMPLES > TSB_MAX_BINS);
	for (u32 i = 0; i < ensemble->bin_count; i++)
		tally->events +=
			ensemble->bins[i].value * ensemble->bins[i].count;
}

void tsb_record_add(struct tsb_record *record,
		    const struct tsb_ensemble *ensemble)
{
	if (ensemble->counter) {
		add_counts(record, ensemble);
		return;
	}
	/*
	 * A probe's ensembles are weighted by their size, in units of 64
	 * samples so that the total fits 32 bits.
	 */
	tsb_cost_add(&record->cost, ensemble,
		     record->live ? DIV_ROUND_UP((u32)ensemble->all.count, 64) :
				    1);
	if (ensemble->role != TSCBENCH_ROLE_SNIPPET)
		return;
	tsb_totals_add(&record->totals, ensemble);
	record->rows[record->row_count++] = (struct tsb_row){
		.min = ensemble->min,
		.max_deviation = ensemble->max - ensemble->min,
		.variance = tsb_moments_variance(&ensemble->all),
	};
	for (u32 i = 0; i < ensemble->bin_count; i++)
		tsb_histogram_add(record->histogram, ensemble->bins[i].value,
				  ensemble->bins[i].count);
	record->unbinned += ensemble->overflow;
	add_samples(record, ensemble);
}

/* A raw run that ended early must not hold on to the room that it never filled. */
static void shrink_samples(struct tsb_record *record)
{
	size_t bytes = record->sample_count * sizeof(u64);
	u64 *smaller;

	if (record->sample_room <= 2 * record->sample_count + TSB_TRACE_SAMPLES)
		return;
	smaller = tsb_allocate(bytes);
	if (!smaller)
		return;
	memcpy(smaller, record->samples, bytes);
	tsb_release(record->samples);
	record->samples = smaller;
	record->sample_room = record->sample_count;
}

void tsb_record_close(struct tsb_record *record)
{
	if (!record->histogram)
		return;
	shrink_samples(record);
	tsb_histogram_sort(record->histogram);
	record->unbinned += record->histogram->overflow.all.count;
}
