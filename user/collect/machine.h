/* SPDX-License-Identifier: GPL-2.0 */
/* The raw facts about this machine that travel with a result. */
#ifndef TSB_MACHINE_H
#define TSB_MACHINE_H

#include "target.h"

void output_machine(const struct timer *timer);

#endif
