// SPDX-License-Identifier: GPL-2.0
/* The functions of <tscbench/snippet.h> that hooks call. They act on the caller's set. */
#include "placement.h"
#include "set.h"

/*
 * Only this many of a set's allocations get a chosen offset in a page. That
 * wastes up to a page each, too much for something like a list's nodes.
 */
#define PLACED_ALLOCATIONS 8

#define RANDOM_INCREMENT 0x9e3779b97f4a7c15ULL

/* SplitMix64. Callers outside a set share one state, from any CPU or interrupt. */
unsigned long long tscbench_random(void)
{
	static tsb_atomic64 shared_state;
	struct tsb_set *set = tsb_current_set();
	u64 bits = set ? set->random_state += RANDOM_INCREMENT :
			 (u64)tsb_atomic_add(&shared_state, RANDOM_INCREMENT);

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
	/*
	 * Count one past the limit, so that a cold run can fail instead of
	 * flushing only part of the data.
	 */
	if (set->data_count < TSB_MAX_DATA)
		set->data[set->data_count] = (struct tsb_span){ start, size };
	set->data_count = min_t(u32, set->data_count + 1, TSB_MAX_DATA + 1);
}
EXPORT_SYMBOL_GPL(tscbench_declare_data);

/* The address of the whole block is kept just below the memory that is given out. */
void *tscbench_alloc(size_t size)
{
	struct tsb_set *set = tsb_current_set();
	size_t span = TSB_LINE, offset = 0;
	void **block, **memory;

	if (set && set->allocations < PLACED_ALLOCATIONS) {
		span = TSB_PAGE;
		offset = tsb_data_offset(set->placement, set->allocations++);
	}
	if (__builtin_add_overflow(size, span, &size))
		return NULL;
	block = tsb_allocate(size);
	if (!block)
		return NULL;
	memory = block + 1;
	memory += (offset - (size_t)memory) % span / sizeof(*memory);
	memory[-1] = block;
	return memory;
}
EXPORT_SYMBOL_GPL(tscbench_alloc);

void tscbench_free(void *memory)
{
	if (memory)
		tsb_release(((void **)memory)[-1]);
}
EXPORT_SYMBOL_GPL(tscbench_free);
