/* SPDX-License-Identifier: GPL-2.0 */
/* A run is sets, a set is rounds, and a round is one ensemble of each role. */
#ifndef TSB_PLAN_H
#define TSB_PLAN_H

#include "clock.h"
#include "code.h"
#include "report.h"
#include "request.h"
#include "team.h"

/* Kept in order even without raw=1, to show patterns in time. */
#define TSB_TRACE_SAMPLES 4096
#define TSB_CHUNK_SAMPLES 512
#define TSB_MAX_DATA 8

struct tsb_set;

/* One CPU's part of a run. */
struct tsb_plan {
	/* The ring fills these in before tsb_plan_init(). */
	struct tsb_request request;
	const struct tscbench_snippet *snippet; /* for a probe, its twin */
	struct tsb_clock clock;
	u32 budget_ms; /* for a sample that cannot be preempted */
	struct tsb_team *team;
	/* Takes each ensemble; its bins and samples last for the call only. */
	int (*emit)(struct tsb_plan *plan, const struct tsb_ensemble *ensemble);
	/* Called between samples, about once a millisecond or more often. */
	void (*breathe)(struct tsb_plan *plan);
	/* For a probe: gives the snippet's ensemble, in place of the sampler. */
	void (*collect)(struct tsb_set *set, struct tsb_ensemble *ensemble);

	enum tscbench_fence fence, reference_fence;
	enum tscbench_context context;
	struct tsb_counters counters;
	bool leader;
	u32 shuffle_state, meetings, finishes;
	u64 samples_to_keep;
	struct tsb_report report;
	struct tsb_error error;

	/* Other threads may read these. */
	u32 rounds_done;
	u64 samples_done;
};

/* The buffers of one set, fresh each time. */
struct tsb_set {
	struct tsb_plan *plan;
	u32 index, placement;
	u32 allocations; /* by tscbench_alloc(), since the setup began */
	u64 random_state;
	u32 data_count;
	struct tsb_span data[TSB_MAX_DATA];
	bool batch_tried;
	struct tsb_counting *counting; /* NULL without counters */
	u64 chunk[TSB_CHUNK_SAMPLES];
	struct tsb_histogram histogram;
	u64 kept[];
};

enum tscbench_fence tsb_fence_of(enum tscbench_method method);

/* These leave the reason for a failure in plan->error. */
int tsb_plan_init(struct tsb_plan *plan);
/* Turns a copy of an initialized plan into the part of the request's nth CPU. */
void tsb_plan_assign(struct tsb_plan *plan, u32 nth);
struct tsb_set *tsb_set_create(struct tsb_plan *plan, u32 index);
void tsb_set_destroy(struct tsb_set *set);
/* On a fresh thread bound to the CPU. Gives -ECANCELED once the team stops. */
int tsb_set_run(struct tsb_set *set);
int tsb_round_run(struct tsb_set *set, unsigned long param, void *state);

/* Each ring defines it: the set whose hook or body is calling, or NULL. */
struct tsb_set *tsb_current_set(void);

#endif
