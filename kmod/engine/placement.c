// SPDX-License-Identifier: GPL-2.0
#include "placement.h"

/*
 * The stride is coprime to the number of alignments, so all are visited, and
 * large enough that a few rounds already span the cache line.
 */
#define ALIGNMENT_STRIDE 7
/* Short runs with successive seeds begin at different alignments. */
#define SEED_STRIDE 5
#define STACK_ALIGNMENT 16

/*
 * Plain runs, probes and sweeps stay at one address. Otherwise their ensembles'
 * minimums could not be compared with each other, as Paoloni's test does.
 */
static bool uses_one_address(const struct tsb_request *request)
{
	return request->plain || request->probe || tsb_request_sweeps(request);
}

u32 tsb_alignment_of_round(const struct tsb_request *request, u32 round)
{
	/* A trace counts by address, and every alignment would count the same. */
	if (uses_one_address(request) || request->marks)
		return 0;
	return ((u32)request->seed * SEED_STRIDE + round) * ALIGNMENT_STRIDE %
	       TSCBENCH_ALIGNMENTS;
}

/*
 * The stride is a little less than an even share of the span, so that the
 * stack's offset within a cache line changes too.
 */
size_t tsb_stack_offset(u32 alignment)
{
	return alignment *
	       (TSB_STACK_SPAN / TSCBENCH_ALIGNMENTS - STACK_ALIGNMENT);
}

/* A run with the next seed continues the sequence of placements. */
u32 tsb_placement_of_set(const struct tsb_request *request, u32 set)
{
	if (uses_one_address(request))
		return 0;
	return ((u32)request->seed * (u32)request->sets + set) % TSB_PLACEMENTS;
}

size_t tsb_data_offset(u32 placement, u32 nth)
{
	/*
	 * These cache lines lie one in each eighth of the page, and all differ
	 * in their low three bits.
	 */
	static const unsigned char lines[TSB_PLACEMENTS] = { 0,	 13, 22, 31,
							     36, 43, 50, 57 };

	/*
	 * Each allocation visits the lines in its own order, so that the
	 * distances between allocations change too.
	 */
	return lines[(placement * (2 * nth + 1) + 3 * nth) % TSB_PLACEMENTS] *
	       TSB_LINE;
}
