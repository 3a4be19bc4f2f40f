// SPDX-License-Identifier: GPL-2.0
#include "placement.h"

/* Coprime to the alignments, so that a few rounds already span the line. */
#define ALIGNMENT_STRIDE 7
/* Short runs with successive seeds begin at different alignments. */
#define SEED_STRIDE 5
#define STACK_ALIGNMENT 16

/* The paper's minimums compare from one ensemble to the next only at one address. */
static bool stays_put(const struct tsb_request *request)
{
	return request->plain || request->probe || tsb_request_sweeps(request);
}

u32 tsb_alignment_of_round(const struct tsb_request *request, u32 round)
{
	if (stays_put(request))
		return 0;
	return ((u32)request->seed * SEED_STRIDE + round) * ALIGNMENT_STRIDE %
	       TSCBENCH_ALIGNMENTS;
}

/* A little less than an even step, so that the stack moves within its line too. */
size_t tsb_stack_offset(u32 alignment)
{
	return alignment *
	       (TSB_STACK_SPAN / TSCBENCH_ALIGNMENTS - STACK_ALIGNMENT);
}

/* A run with the next seed goes on where this one ends. */
u32 tsb_placement_of_set(const struct tsb_request *request, u32 set)
{
	if (stays_put(request))
		return 0;
	return ((u32)request->seed * (u32)request->sets + set) % TSB_PLACEMENTS;
}

size_t tsb_data_offset(u32 placement, u32 nth)
{
	/* One in each eighth of the page, and all different in their low three bits. */
	static const unsigned char lines[TSB_PLACEMENTS] = { 0,	 13, 22, 31,
							     36, 43, 50, 57 };

	/* Each allocation has its own order, so that their distances change too. */
	return lines[(placement * (2 * nth + 1) + 3 * nth) % TSB_PLACEMENTS] *
	       TSB_LINE;
}
