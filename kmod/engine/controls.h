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

/* By role; param_default holds the length. NULL for the snippet's own roles. */
extern const struct tscbench_snippet *const tsb_controls[TSCBENCH_ROLE_END];
/* Takes about param cycles, or exactly param more instructions than for 0. */
extern const struct tscbench_snippet *const tsb_delay;

/* Its state is a struct tsb_batch. */
extern const struct tscbench_snippet *const tsb_batch_caller;

#endif
