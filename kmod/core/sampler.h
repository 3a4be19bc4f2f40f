/* SPDX-License-Identifier: GPL-2.0 */
/* Takes the samples of one ensemble. */
#ifndef TSB_SAMPLER_H
#define TSB_SAMPLER_H

#include "plan.h"

struct tsb_series {
	const struct tscbench_snippet *snippet;
	bool is_snippet; /* and not a control */
	enum tscbench_fence fence;
	enum tscbench_context context;
	bool fpu, cold, half_batch;
	u32 alignment;
	u32 pause; /* between two samples, in about a cycle each */
	unsigned long param;
	void *state;
	u32 batch;
	u32 samples;
	u32 keep; /* how many of the first to keep in order */
};

int tsb_sample_series(struct tsb_set *set, const struct tsb_series *series,
		      struct tsb_ensemble *ensemble);

#endif
