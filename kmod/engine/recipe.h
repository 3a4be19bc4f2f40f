/* SPDX-License-Identifier: GPL-2.0 */
/* How the samples of one ensemble are to be taken. */
#ifndef TSB_RECIPE_H
#define TSB_RECIPE_H

#include "ring.h"

struct tsb_recipe {
	const struct tscbench_snippet *snippet;
	bool is_snippet; /* and not a control */
	enum tscbench_fence fence;
	enum tscbench_context context;
	bool fpu, cold, half_batch;
	bool marked; /* for an emulator that traces */
	u32 alignment;
	u32 pause; /* delay between two samples, roughly in cycles */
	unsigned long param;
	void *state;
	u32 batch;
	u32 samples;
	u32 keep; /* how many of the first samples to keep in order */
};

#endif
