// SPDX-License-Identifier: GPL-2.0
/* The user-mode counters: one pinned perf_event group, never multiplexed. */
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "engine/counting.h"
#include "sysfs.h"

/* A group's running time may advance only at a timer tick, so we poll it. */
#define READS_TO_SEE_IT_RUN 100000
#define MOST_POINTS 2
#define MOST_MEMBERS (MOST_POINTS * TSB_MAX_COUNTERS)
/* Skips events in a hardirq (8) or a softirq (16), which are not the body's. */
#define IN_THE_TASK "!(common_flags & 24)"
/* Failed allocations and kfree(NULL) are traced too, and must not count. */
#define AN_OBJECT IN_THE_TASK " && ptr > 16"
#define A_PAGE IN_THE_TASK " && pfn != 0xffffffffffffffff"

static const struct {
	const char *filter, *names[MOST_POINTS];
} points[] = {
	[TSB_SLAB_ALLOCS] = { AN_OBJECT, { "kmalloc", "kmem_cache_alloc" } },
	[TSB_SLAB_FREES] = { AN_OBJECT, { "kfree", "kmem_cache_free" } },
	[TSB_PAGE_ALLOCS] = { A_PAGE, { "mm_page_alloc" } },
	[TSB_PAGE_FREES] = { A_PAGE, { "mm_page_free" } },
};

struct tsb_meters {
	struct tsb_plan *plan;
	u32 size;
	int files[MOST_MEMBERS];
	u32 counters[MOST_MEMBERS];
	struct {
		u64 size, enabled, running, totals[MOST_MEMBERS];
	} reading;
};

static bool read_group(struct tsb_meters *meters)
{
	ssize_t size = (3 + meters->size) * sizeof(u64);

	return read(meters->files[0], &meters->reading, size) == size;
}

/*
 * Disables and enables the group, and returns whether it then runs. New members
 * start counting only after this, as does a leader that had no room on the PMU.
 */
static bool restart(struct tsb_meters *meters)
{
	u64 running;

	if (ioctl(meters->files[0], PERF_EVENT_IOC_DISABLE, 0) ||
	    ioctl(meters->files[0], PERF_EVENT_IOC_ENABLE, 0) ||
	    !read_group(meters))
		return false;
	/* An event for another type of core can be read, but never runs. */
	running = meters->reading.running;
	for (int i = 0; i < READS_TO_SEE_IT_RUN && read_group(meters); i++)
		if (meters->reading.running != running)
			return true;
	return false;
}

/* join(), join_point() and add() return 0 or a positive errno. */
static int join(struct tsb_meters *meters, u32 counter,
		struct perf_event_attr attributes, const char *filter)
{
	int file;

	attributes.pinned = !meters->size;
	attributes.read_format = PERF_FORMAT_GROUP |
				 PERF_FORMAT_TOTAL_TIME_ENABLED |
				 PERF_FORMAT_TOTAL_TIME_RUNNING;
	file = syscall(SYS_perf_event_open, &attributes, 0, -1,
		       meters->size ? meters->files[0] : -1,
		       PERF_FLAG_FD_CLOEXEC);
	/*
	 * A group too large for the PMU gives EINVAL, so report that as ENOSPC.
	 * If the event itself is invalid, that shows when it is opened alone.
	 */
	if (file < 0)
		return errno == EINVAL && meters->size ? ENOSPC : errno;
	meters->files[meters->size] = file;
	meters->counters[meters->size++] = counter;
	if (filter && ioctl(file, PERF_EVENT_IOC_SET_FILTER, filter))
		return errno;
	return restart(meters) ? 0 : ENOSPC;
}

static int join_point(struct tsb_meters *meters, u32 counter, const char *name,
		      const char *filter)
{
	struct perf_event_attr attributes = { .size = sizeof(attributes),
					      .type = PERF_TYPE_TRACEPOINT };
	long id = sysfs_number("/sys/kernel/tracing/events/kmem/%s/id", name);

	if (id < 0 && errno == ENOENT)
		id = sysfs_number("/sys/kernel/debug/tracing/events/kmem/%s/id",
				  name);
	if (id < 0)
		return errno;
	attributes.config = id;
	return join(meters, counter, attributes, filter);
}

static int add(struct tsb_meters *meters, u32 index)
{
	const struct tsb_plan *plan = meters->plan;
	const struct tsb_counter *counter = &plan->counters.list[index];
	int code = 0;

	if (counter->type != TSB_TYPE_KMEM)
		return join(meters, index,
			    tsb_counter_attributes(counter, plan->request.pmu),
			    NULL);
	for (int i = 0;
	     i < MOST_POINTS && points[counter->config].names[i] && !code; i++)
		code = join_point(meters, index,
				  points[counter->config].names[i],
				  points[counter->config].filter);
	return code;
}

static void shrink(struct tsb_meters *meters, u32 size)
{
	while (meters->size > size)
		close(meters->files[--meters->size]);
}

struct tsb_meters *tsb_meters_open(struct tsb_plan *plan)
{
	struct tsb_meters *meters = tsb_allocate(sizeof(*meters));

	if (!meters)
		return NULL;
	meters->plan = plan;
	for (u32 i = 0; i < plan->counters.count; i++) {
		u32 size = meters->size;
		int code = tsb_counter_error(&plan->report, i) ?:
								 add(meters, i);

		if (!code)
			continue;
		tsb_counter_give_up(plan, i, code);
		shrink(meters, size);
		if (size)
			restart(meters);
	}
	return meters;
}

void tsb_meters_read(struct tsb_meters *meters, u64 totals[TSB_MAX_COUNTERS])
{
	bool counting = meters->size && read_group(meters);

	memset(totals, 0, TSB_MAX_COUNTERS * sizeof(u64));
	for (u32 i = 0; i < meters->size; i++)
		if (counting)
			totals[meters->counters[i]] +=
				meters->reading.totals[i];
		else
			tsb_counter_give_up(meters->plan, meters->counters[i],
					    ENOSPC);
}

void tsb_meters_close(struct tsb_meters *meters)
{
	shrink(meters, 0);
	tsb_release(meters);
}
