/* SPDX-License-Identifier: GPL-2.0 */
/* Runs a function in a softirq. engine/ring.h declares tsb_in_softirq(). */
#ifndef TSB_SOFTIRQ_H
#define TSB_SOFTIRQ_H

#include <linux/types.h>

/*
 * Whether the caller runs under tsb_in_softirq(), and not in an interrupt that
 * came on top of it.
 */
bool tsb_in_own_softirq(void);

#endif
