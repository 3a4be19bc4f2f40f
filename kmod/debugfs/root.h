/* SPDX-License-Identifier: GPL-2.0 */
/* The folder tscbench/ in debugfs. */
#ifndef TSB_ROOT_H
#define TSB_ROOT_H

/* Cannot fail: without debugfs, netlink still does everything. */
void tsb_debugfs_init(void);
void tsb_debugfs_uninit(void);

#endif
