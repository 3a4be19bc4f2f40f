// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's counters. They are read in the body's context, so reading them
 * must not sleep.
 */
#include "engine/counting.h"
#include "kmem.h"

struct tsb_meters {
	struct tsb_plan *plan;
	bool traced;
	struct perf_event *events[TSB_MAX_COUNTERS];
	struct tsb_kmem_meter kmem[TSB_MAX_COUNTERS];
};

#ifdef CONFIG_PERF_EVENTS

static struct perf_event *open_event(const struct tsb_plan *plan,
				     const struct tsb_counter *counter)
{
	struct perf_event_attr attributes =
		tsb_counter_attributes(counter, plan->request.pmu);

	if (counter->exclude_kernel)
		return ERR_PTR(-EXDEV);
	/* A pinned event is never multiplexed: it counts, or it is in error. */
	attributes.pinned = 1;
	/* A softirq may run on any task, so for it we count the whole CPU. */
	return perf_event_create_kernel_counter(
		&attributes, plan->request.cpu,
		plan->context == TSCBENCH_SOFTIRQ ? NULL : current, NULL, NULL);
}

/* perf_event_read_local() is not exported, and perf_event_read_value() sleeps. */
static int read_event(struct perf_event *event, u64 *total)
{
	unsigned long flags;
	bool active;

	local_irq_save(flags);
	active = READ_ONCE(event->state) == PERF_EVENT_STATE_ACTIVE &&
		 READ_ONCE(event->oncpu) == smp_processor_id();
	if (active)
		event->pmu->read(event);
	*total = local64_read(&event->count);
	local_irq_restore(flags);
	return active ? 0 : -ENOSPC;
}

#define close_event(event) perf_event_release_kernel(event)

#else

#define open_event(plan, counter) ERR_PTR(-ENOSYS)
#define read_event(event, total) (-ENOSYS)
#define close_event(event) ((void)0)

#endif

struct tsb_meters *tsb_meters_open(struct tsb_plan *plan)
{
	struct tsb_meters *meters = tsb_allocate(sizeof(*meters));

	if (!meters)
		return NULL;
	meters->plan = plan;
	for (u32 i = 0; i < plan->counters.count; i++) {
		const struct tsb_counter *counter = &plan->counters.list[i];
		struct perf_event *event;
		int status;

		if (tsb_counter_error(&plan->report, i))
			continue;
		if (counter->type == TSB_TYPE_KMEM) {
			meters->traced = true;
			status = tsb_kmem_attach(&meters->kmem[i],
						 counter->config);
		} else {
			event = open_event(plan, counter);
			status = PTR_ERR_OR_ZERO(event);
			meters->events[i] = status ? NULL : event;
		}
		if (status)
			tsb_counter_give_up(plan, i, -status);
	}
	return meters;
}

void tsb_meters_read(struct tsb_meters *meters, u64 totals[TSB_MAX_COUNTERS])
{
	for (u32 i = 0; i < meters->plan->counters.count; i++) {
		int status = 0;

		if (meters->events[i])
			status = read_event(meters->events[i], &totals[i]);
		else
			totals[i] = tsb_kmem_read(&meters->kmem[i]);
		if (status)
			tsb_counter_give_up(meters->plan, i, -status);
	}
}

void tsb_meters_close(struct tsb_meters *meters)
{
	for (u32 i = 0; i < TSB_MAX_COUNTERS; i++) {
		if (meters->events[i])
			close_event(meters->events[i]);
		tsb_kmem_detach(&meters->kmem[i]);
	}
	if (meters->traced)
		tsb_kmem_settle();
	tsb_release(meters);
}
