// SPDX-License-Identifier: GPL-2.0
#include <linux/sizes.h>

#include "stream.h"

#define MOST_UNREAD SZ_4M

static size_t size_of(const struct tsb_ensemble *ensemble)
{
	return sizeof(*ensemble) +
	       ensemble->bin_count * sizeof(*ensemble->bins);
}

void tsb_stream_init(struct tsb_stream *stream, bool open)
{
	mutex_init(&stream->lock);
	xa_init(&stream->ensembles);
	init_waitqueue_head(&stream->has_room);
	stream->open = open;
}

void tsb_stream_free_before(struct tsb_stream *stream, u32 sequence)
{
	while (stream->first < min(sequence, stream->end)) {
		struct tsb_ensemble *ensemble =
			xa_erase(&stream->ensembles, stream->first++);

		WRITE_ONCE(stream->bytes, stream->bytes - size_of(ensemble));
		kvfree(ensemble);
	}
	wake_up(&stream->has_room);
}

void tsb_stream_close(struct tsb_stream *stream)
{
	mutex_lock(&stream->lock);
	stream->open = false;
	tsb_stream_free_before(stream, stream->end);
	mutex_unlock(&stream->lock);
}

static int append(struct tsb_stream *stream,
		  const struct tsb_ensemble *ensemble)
{
	struct tsb_ensemble *copy = kvmalloc(size_of(ensemble), GFP_KERNEL);

	if (!copy)
		return -ENOMEM;
	*copy = *ensemble;
	copy->bins = (struct tsb_bin *)(copy + 1);
	memcpy(copy->bins, ensemble->bins, size_of(ensemble) - sizeof(*copy));
	if (xa_insert(&stream->ensembles, stream->end, copy, GFP_KERNEL)) {
		kvfree(copy);
		return -ENOMEM;
	}
	WRITE_ONCE(stream->end, stream->end + 1);
	WRITE_ONCE(stream->bytes, stream->bytes + size_of(copy));
	return 0;
}

int tsb_stream_push(struct tsb_stream *stream,
		    const struct tsb_ensemble *ensemble, const bool *cancelled)
{
	int status;

	mutex_lock(&stream->lock);
	status = stream->open ? append(stream, ensemble) : 0;
	mutex_unlock(&stream->lock);
	wait_event_idle(stream->has_room,
			READ_ONCE(stream->bytes) < MOST_UNREAD ||
				READ_ONCE(*cancelled));
	return status;
}
