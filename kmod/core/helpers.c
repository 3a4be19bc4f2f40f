// SPDX-License-Identifier: GPL-2.0
/* The functions of <tscbench/snippet.h> that hooks call. They act on the caller's set. */
#include "plan.h"

/* SplitMix64. */
unsigned long long tscbench_random(void)
{
	static u64 outside_any_run;
	struct tsb_set *set = tsb_current_set();
	u64 *state = set ? &set->random_state : &outside_any_run;
	u64 bits = *state += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}
EXPORT_SYMBOL_GPL(tscbench_random);

void tscbench_declare_data(const void *start, size_t size)
{
	struct tsb_set *set = tsb_current_set();

	if (!set)
		return;
	/* Too many are counted, so that the run can refuse to be half cold. */
	if (set->data_count < TSB_MAX_DATA)
		set->data[set->data_count] = (struct tsb_span){ start, size };
	set->data_count = min_t(u32, set->data_count + 1, TSB_MAX_DATA + 1);
}
EXPORT_SYMBOL_GPL(tscbench_declare_data);
