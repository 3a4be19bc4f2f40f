// SPDX-License-Identifier: GPL-2.0
/* Each round takes the calls that are waiting, and times a twin and the references beside them. */
#include "probe.h"
#include "calls.h"
#include "engine/rounds.h"

#define POLL_MS 50
#define LEAST_SAMPLES 64
/*
 * A burst of calls is split into up to this many ensembles, so that the
 * analysis can give it a confidence interval.
 */
#define PARTS_OF_A_BURST 8

static struct tscbench_snippet twin = { .name = "the probe's twin" };
static u32 next_count;

static void collect(struct tsb_set *set, struct tsb_ensemble *ensemble)
{
	struct tsb_plan *plan = set->plan;
	u64 *first = &plan->report.value[TSCBENCH_R_FIRST_TICKS];
	u32 keep = min_t(u64, next_count, plan->samples_to_keep);
	struct tsb_interrupted interrupted = { 0 };

	tsb_histogram_reset(&set->histogram, plan->clock.step);
	for (u32 i = 0; i < next_count; i++) {
		bool hit;
		u64 ticks = tsb_calls_next(&hit);

		tsb_interrupted_add(&interrupted, ticks, hit);
		if (*first == TSB_UNKNOWN)
			*first = ticks;
		if (i < keep)
			set->kept[i] = ticks;
		tsb_histogram_add(&set->histogram, ticks, 1);
	}
	tsb_histogram_reduce(&set->histogram, ensemble);
	if (TSB_SEES_INTERRUPTS)
		ensemble->interrupted = interrupted;
	ensemble->samples = set->kept;
	ensemble->sample_count = keep;
}

static bool has_room(const struct tsb_plan *plan)
{
	return plan->rounds_done < plan->request.ensembles;
}

static int drain(struct tsb_set *set, u32 least)
{
	struct tsb_plan *plan = set->plan;
	u32 waiting = tsb_calls_waiting();
	u32 parts = clamp(waiting / least, 1u, (u32)PARTS_OF_A_BURST);
	u32 size =
		min_t(u64, DIV_ROUND_UP(waiting, parts), plan->request.samples);
	int status = 0;

	if (waiting < min_t(u64, least, plan->request.samples))
		return 0;
	for (; waiting && !status && has_room(plan); waiting -= next_count) {
		next_count = min(size, waiting);
		/* Calls come from many threads, so each ensemble counts as a set. */
		set->index = plan->rounds_done;
		status = tsb_round_run(set, 0, NULL);
	}
	return status;
}

int tsb_probe_run(struct tsb_set *set, struct pid *ancestor, bool *armed,
		  const bool *cancelled)
{
	struct tsb_plan *plan = set->plan;
	u64 allowed = plan->request.duration_ms * plan->clock.khz, start;
	int status;

	if (!IS_ENABLED(CONFIG_KRETPROBES))
		return -EOPNOTSUPP;
	status = tsb_calls_arm(&plan->request, ancestor, &plan->error);
	if (status)
		return status;
	start = tsb_now();
	WRITE_ONCE(*armed, true);
	while (!status && has_room(plan) && !READ_ONCE(*cancelled)) {
		u64 spent = tsb_now() - start;
		u64 ms = allowed ? div64_u64(allowed - spent, plan->clock.khz) :
				   POLL_MS;

		if (allowed && spent >= allowed)
			break;
		schedule_timeout_idle(
			msecs_to_jiffies(clamp_t(u64, ms, 1, POLL_MS)));
		status = drain(set, LEAST_SAMPLES);
	}
	tsb_calls_stop(&plan->report);
	if (!status)
		status = drain(set, 1);
	tsb_calls_disarm();
	return status;
}

int tsb_probe_prepare(struct tsb_plan *plan)
{
	if (!IS_ENABLED(CONFIG_KRETPROBES))
		return tsb_fail(
			&plan->error, -EOPNOTSUPP,
			"this kernel has no kretprobes; build it with CONFIG_KPROBES");
	twin.windows[tsb_fence_of(TSCBENCH_METHOD_lfence)][0] = tsb_calls_twin;
	plan->snippet = &twin;
	plan->collect = collect;
	return 0;
}
