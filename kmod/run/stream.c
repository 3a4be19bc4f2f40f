// SPDX-License-Identifier: GPL-2.0
#include <linux/sizes.h>

#include "stream.h"

#define MOST_UNREAD SZ_4M

static size_t size_of(const struct tsb_ensemble *ensemble)
{
	return sizeof(*ensemble) +
	       ensemble->bin_count * sizeof(*ensemble->bins) +
	       ensemble->sample_count * sizeof(*ensemble->samples);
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
	lockdep_assert_held(&stream->lock);
	while (stream->first < min(sequence, stream->end)) {
		struct tsb_ensemble *ensemble =
			xa_erase(&stream->ensembles, stream->first++);

		WRITE_ONCE(stream->bytes, stream->bytes - size_of(ensemble));
		tsb_release(ensemble);
	}
	wake_up(&stream->has_room);
}

void tsb_stream_close(struct tsb_stream *stream)
{
	mutex_lock(&stream->lock);
	WRITE_ONCE(stream->open, false);
	tsb_stream_free_before(stream, stream->end);
	mutex_unlock(&stream->lock);
}

static struct tsb_ensemble *copy_of(const struct tsb_ensemble *ensemble)
{
	struct tsb_ensemble *copy = tsb_allocate(size_of(ensemble));

	if (!copy)
		return NULL;
	*copy = *ensemble;
	copy->bins = (struct tsb_bin *)(copy + 1);
	copy->samples = (u64 *)(copy->bins + copy->bin_count);
	memcpy(copy->bins, ensemble->bins,
	       copy->bin_count * sizeof(*copy->bins));
	memcpy(copy->samples, ensemble->samples,
	       copy->sample_count * sizeof(*copy->samples));
	return copy;
}

/* Takes ownership of the copy, and frees it if it is not queued. */
static int append(struct tsb_stream *stream, struct tsb_ensemble *copy)
{
	int status = 0;

	lockdep_assert_held(&stream->lock);
	if (stream->open)
		status = xa_insert(&stream->ensembles, stream->end, copy,
				   GFP_KERNEL);
	if (status || !stream->open) {
		tsb_release(copy);
		return status;
	}
	WRITE_ONCE(stream->end, stream->end + 1);
	WRITE_ONCE(stream->bytes, stream->bytes + size_of(copy));
	return 0;
}

int tsb_stream_push(struct tsb_stream *stream,
		    const struct tsb_ensemble *ensemble, const bool *cancelled)
{
	struct tsb_ensemble *copy;
	int status;

	if (!READ_ONCE(stream->open))
		return 0;
	/* Raw samples can take long to copy, and a netlink handler must not wait for that. */
	copy = copy_of(ensemble);
	if (!copy)
		return -ENOMEM;
	mutex_lock(&stream->lock);
	status = append(stream, copy);
	mutex_unlock(&stream->lock);
	wait_event_idle(stream->has_room,
			READ_ONCE(stream->bytes) < MOST_UNREAD ||
				READ_ONCE(*cancelled));
	return status;
}
