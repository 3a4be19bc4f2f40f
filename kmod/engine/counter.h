/* SPDX-License-Identifier: GPL-2.0 */
/* The events that can be counted, by perf's names. */
#ifndef TSB_COUNTER_H
#define TSB_COUNTER_H

#include <linux/perf_event.h>

#include "error.h"

#define TSB_MAX_COUNTERS 8
#define TSB_COUNTER_NAME_SIZE 32
#define TSB_COUNTERS_TEXT_SIZE (TSB_MAX_COUNTERS * TSB_COUNTER_NAME_SIZE)

/* Our own event type, beside perf's: the sum of one or two kmem tracepoints. */
#define TSB_TYPE_KMEM (~0u)
enum tsb_kmem {
	TSB_SLAB_ALLOCS,
	TSB_SLAB_FREES,
	TSB_PAGE_ALLOCS,
	TSB_PAGE_FREES,
};

struct tsb_counter {
	char name[TSB_COUNTER_NAME_SIZE];
	u32 type;
	u64 config;
	bool exclude_user, exclude_kernel;
};

struct tsb_counters {
	u32 count;
	struct tsb_counter list[TSB_MAX_COUNTERS];
};

/* Parses a comma-separated list of counter names. */
int tsb_counters_parse(struct tsb_counters *counters, const char *text,
		       struct tsb_error *error);
/* Fills in the nth known counter. Returns false if there is no nth. */
bool tsb_counter_known(u32 nth, struct tsb_counter *counter);
/* @pmu is the type of a hybrid CPU's PMU, or 0. */
struct perf_event_attr tsb_counter_attributes(const struct tsb_counter *counter,
					      u32 pmu);
/* Says why a counter failed with this positive errno, and what to do. */
const char *tsb_counter_obstacle(const struct tsb_counter *counter, int code);

static inline bool tsb_counter_needs_pmu(const struct tsb_counter *counter)
{
	return counter->type != PERF_TYPE_SOFTWARE &&
	       counter->type != TSB_TYPE_KMEM;
}

#endif
