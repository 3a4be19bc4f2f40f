/* SPDX-License-Identifier: GPL-2.0 */
/* The generic netlink family. <tscbench/netlink.h> has the protocol. */
#ifndef TSB_FAMILY_H
#define TSB_FAMILY_H

int tsb_netlink_init(void);
void tsb_netlink_uninit(void);

#endif
