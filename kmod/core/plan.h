/* SPDX-License-Identifier: GPL-2.0 */
/* A run is sets, a set is rounds, and a round is one ensemble of each role. */
#ifndef TSB_PLAN_H
#define TSB_PLAN_H

#include "clock.h"
#include "request.h"

/* Kept in order even without raw=1, to show patterns in time. */
#define TSB_TRACE_SAMPLES 4096
#define TSB_CHUNK_SAMPLES 512

struct tsb_plan {
	/* The ring fills these in before tsb_plan_init(). */
	struct tsb_request request;
	const struct tscbench_snippet *snippet;
	struct tsb_clock clock;
	u32 irq_budget_ms; /* 0 where IRQs stay on */
	/* Takes each ensemble; its bins and samples last for the call only. */
	int (*emit)(struct tsb_plan *plan, const struct tsb_ensemble *ensemble);
	/* Called between samples, about once a millisecond or more often. */
	int (*breathe)(struct tsb_plan *plan);

	enum tscbench_method method;
	u32 shuffle_state;
	u64 samples_to_keep;
	struct tsb_error error;

	/* Other threads may set the first, and read the rest. */
	bool stop;
	u32 rounds_done;
	u64 samples_done;
};

/* The buffers of one set, fresh each time. */
struct tsb_set {
	struct tsb_plan *plan;
	u32 index;
	u64 chunk[TSB_CHUNK_SAMPLES];
	struct tsb_histogram histogram;
	u64 kept[];
};

/* These leave the reason for a failure in plan->error. */
int tsb_plan_init(struct tsb_plan *plan);
/* Release it with tscbench_free(). */
struct tsb_set *tsb_set_create(struct tsb_plan *plan, u32 index);
/* On a fresh thread bound to the CPU. Gives -ECANCELED once stop is set. */
int tsb_set_run(struct tsb_set *set);

#endif
