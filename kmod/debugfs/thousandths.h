/* SPDX-License-Identifier: GPL-2.0 */
/* Fixed-point figures in debugfs. */
#ifndef TSB_THOUSANDTHS_H
#define TSB_THOUSANDTHS_H

#include <linux/math64.h>
#include <linux/seq_file.h>

static inline void tsb_show_thousandths(struct seq_file *file, const char *key,
					s64 value)
{
	u32 fraction;
	u64 whole = div_u64_rem(abs(value), 1000, &fraction);

	seq_printf(file, "%s: %s%llu.%03u\n", key, value < 0 ? "-" : "", whole,
		   fraction);
}

#endif
