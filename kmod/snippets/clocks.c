// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/clock.h>
#include <linux/ktime.h>
#include <tscbench/snippet.h>

TSCBENCH(clock_ktime, .description = "ktime_get")
{
	tscbench_keep(ktime_get());
}

TSCBENCH(clock_coarse, .description = "ktime_get_coarse")
{
	tscbench_keep(ktime_get_coarse());
}

TSCBENCH(clock_local, .description = "local_clock")
{
	tscbench_keep(local_clock());
}
