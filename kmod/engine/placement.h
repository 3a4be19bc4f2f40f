/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a body's code, stack and data lie. A copy of 256 bytes can cost 8 cycles
 * at one address and 22 at the next, so every run steps through the same list of
 * places, and the analysis gives each the same weight.
 */
#ifndef TSB_PLACEMENT_H
#define TSB_PLACEMENT_H

#include "request.h"

#define TSB_LINE 64
#define TSB_PAGE 4096
#define TSB_PLACEMENTS 8

/* Code and stack move with each round. */
u32 tsb_alignment_of_round(const struct tsb_request *request, u32 round);
size_t tsb_stack_offset(u32 alignment);

/* Data moves with each set, as a set's setup allocates it. */
u32 tsb_placement_of_set(const struct tsb_request *request, u32 set);
/* Returns the offset within a page for the nth allocation of a set. */
size_t tsb_data_offset(u32 placement, u32 nth);

#endif
