/* SPDX-License-Identifier: GPL-2.0 */
/* All that differs between kernel versions. 6.1 and 6.12 are the ones tried. */
#ifndef TSB_COMPAT_H
#define TSB_COMPAT_H

#include <linux/hardirq.h>
#include <linux/version.h>

/*
 * The x86 interrupt counters are renamed around Linux 7.2. From 7.1 on we do
 * not read them, and report them as unknown.
 */
#define TSB_SEES_INTERRUPTS (LINUX_VERSION_CODE < KERNEL_VERSION(7, 1, 0))

#endif
