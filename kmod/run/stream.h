/* SPDX-License-Identifier: GPL-2.0 */
/* Ensembles on their way to a netlink client, numbered from 0. */
#ifndef TSB_STREAM_H
#define TSB_STREAM_H

#include <linux/mutex.h>
#include <linux/wait.h>
#include <linux/xarray.h>

#include "engine/ensemble.h"

struct tsb_stream {
	struct mutex
		lock; /* for writing any of these, and for reading an ensemble */
	struct xarray ensembles;
	u32 first, end;
	size_t bytes;
	bool open;
	wait_queue_head_t has_room;
};

void tsb_stream_init(struct tsb_stream *stream, bool open);
/* Frees what is unread. Later ensembles are discarded. */
void tsb_stream_close(struct tsb_stream *stream);
/*
 * Queues a copy of the ensemble, and then waits for the reader to catch up. To end
 * the wait, set *@cancelled and wake has_room.
 */
int tsb_stream_push(struct tsb_stream *stream,
		    const struct tsb_ensemble *ensemble, const bool *cancelled);

void tsb_stream_free_before(struct tsb_stream *stream, u32 sequence);
static inline struct tsb_ensemble *tsb_stream_at(struct tsb_stream *stream,
						 u32 sequence)
{
	lockdep_assert_held(&stream->lock);
	return xa_load(&stream->ensembles, sequence);
}

#endif
