/* SPDX-License-Identifier: GPL-2.0 */
/* The bodies that a round times beside the snippet. */
#ifndef TSB_CONTROLS_H
#define TSB_CONTROLS_H

#include <tscbench/netlink.h>

#include "batch.h"

#define TSB_SHORT_LINKS 32
#define TSB_LONG_LINKS 160
#define TSB_ADD_LINKS 192
#define TSB_CANARY_NOPS 400

/*
 * Indexed by role, and NULL for the roles that time the snippet itself. Each
 * one's param_default is its length in instructions.
 */
extern const struct tscbench_snippet *const tsb_controls[TSCBENCH_ROLE_END];
/*
 * A delay of about param cycles. It executes exactly param more instructions
 * than it does for param 0.
 */
extern const struct tscbench_snippet *const tsb_delay;

/* The body that runs a batch's loops. Its state is a struct tsb_batch. */
extern const struct tscbench_snippet *const tsb_batch_caller;

#endif
