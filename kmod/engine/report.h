/* SPDX-License-Identifier: GPL-2.0 */
/* What one CPU's part of a run found, besides its ensembles. */
#ifndef TSB_REPORT_H
#define TSB_REPORT_H

#include "ring.h"

#define TSB_UNKNOWN U64_MAX
#define TSB_FIRST_REPORT TSCBENCH_R_CPU

struct tsb_report {
	u64 value[TSCBENCH_R_END];
};

extern const char *const tsb_report_names[TSCBENCH_R_END];

/* Returns a report in which every value is TSB_UNKNOWN. */
struct tsb_report tsb_report_blank(void);
struct tsb_report tsb_events_now(unsigned int cpu);
/*
 * Adds the events since the snapshot @then to the report, but only the kinds
 * that can disturb a window in this context.
 */
void tsb_report_events(struct tsb_report *report, const struct tsb_report *then,
		       enum tscbench_context context);

#endif
