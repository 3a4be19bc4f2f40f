// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>

#include "record.h"

int tsb_record_init(struct tsb_record *record, struct tsb_plan *plan)
{
	u64 row_bytes = plan->request.ensembles * sizeof(*record->rows);
	u64 sample_bytes = plan->samples_to_keep * sizeof(u64);
	u64 count_bytes = sample_bytes * plan->counters.count;
	/* A set holds one ensemble's samples besides. */
	u64 total =
		sizeof(*record->histogram) + row_bytes + sample_bytes +
		count_bytes +
		min(plan->samples_to_keep, plan->request.samples) * sizeof(u64);

	record->live = plan->request.probe;
	/* Asking first spares the machine its page cache and the OOM killer. */
	if (total <= SIZE_MAX &&
	    (long)(total >> PAGE_SHIFT) <= si_mem_available() / 2) {
		record->histogram = tsb_allocate(sizeof(*record->histogram));
		record->rows = tsb_allocate(row_bytes);
		record->samples = tsb_allocate(sample_bytes);
		record->counts = tsb_allocate(count_bytes);
	}
	if (record->histogram && record->rows && record->samples &&
	    record->counts)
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
	tsb_release(record->counts);
	memset(record, 0, sizeof(*record));
}

static u64 *append(u64 *array, size_t *used,
		   const struct tsb_ensemble *ensemble)
{
	u64 *copy = array + *used;

	*used += ensemble->sample_count;
	return memcpy(copy, ensemble->samples,
		      ensemble->sample_count * sizeof(u64));
}

static u64 *add_counts(struct tsb_record *record,
		       const struct tsb_ensemble *ensemble)
{
	struct tsb_tally *tally;

	if (ensemble->role > TSCBENCH_ROLE_TWIN)
		return NULL;
	tally = &record->tallies[ensemble->counter - 1][ensemble->role];
	tally->samples += ensemble->all.count;
	/* They have a bin for every sample. */
	BUILD_BUG_ON(TSB_MAX_COUNTED_SAMPLES > TSB_MAX_BINS);
	for (u32 i = 0; i < ensemble->bin_count; i++)
		tally->events +=
			ensemble->bins[i].value * ensemble->bins[i].count;
	return append(record->counts, &record->counts_kept, ensemble);
}

u64 *tsb_record_add(struct tsb_record *record,
		    const struct tsb_ensemble *ensemble)
{
	if (ensemble->counter)
		return add_counts(record, ensemble);
	/* A probe's ensembles differ in size. In 64s, their total fits 32 bits. */
	tsb_cost_add(&record->cost, ensemble,
		     record->live ? DIV_ROUND_UP((u32)ensemble->all.count, 64) :
				    1);
	if (ensemble->role != TSCBENCH_ROLE_SNIPPET)
		return NULL;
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
	return append(record->samples, &record->sample_count, ensemble);
}

void tsb_record_close(struct tsb_record *record)
{
	if (!record->histogram)
		return;
	tsb_histogram_sort(record->histogram);
	record->unbinned += record->histogram->overflow.all.count;
}
