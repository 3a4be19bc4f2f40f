/* SPDX-License-Identifier: GPL-2.0 */
/* Puts streamed ensembles together from their messages, and writes them. */
#ifndef TSB_READER_H
#define TSB_READER_H

#include "engine/histogram.h"

/* Starts zeroed. */
struct reader {
	u32 sequence; /* how many ensembles are complete */
	bool begun;
	struct tsb_ensemble ensemble;
	u32 bins_read, samples_read;
	struct tsb_bin bins[TSB_MAX_BINS];
};

/* Reads until at least @available ensembles are complete. */
int reader_catch_up(struct reader *reader, u32 available,
		    struct tsb_error *error);

#endif
