/* SPDX-License-Identifier: GPL-2.0 */
/* The files of debugfs that show the last run, under last/. */
#ifndef TSB_LAST_H
#define TSB_LAST_H

#include <linux/debugfs.h>

void tsb_last_create_files(struct dentry *parent);

#endif
