// SPDX-License-Identifier: GPL-2.0
/*
 * Hazard: in ring 0 each sample runs with IRQs off. They are restored after
 * every sample, the thread yields about once a millisecond, and a sample over
 * the budget ends the run. A body that never returns cannot be rescued.
 *
 * Samples are taken in chunks and counted afterwards, so that no branch between
 * two windows depends on the data.
 */
#include "sampler.h"

#define WARM_UP_SAMPLES 32

static int explain_fault(struct tsb_plan *plan, const char *name,
			 enum tsb_fault fault)
{
	if (fault == TSB_FAULT_MOVED)
		return tsb_fail(
			&plan->error, -ENODEV,
			"CPU %llu went offline during the run; bring it back or use another",
			plan->request.cpu);
	return tsb_fail(
		&plan->error, -EPROTO,
		"'%s' left %s; a body must end in the state that it began in, and must not sleep",
		name,
		fault == TSB_FAULT_IRQS ? "IRQs on" : "preemption unbalanced");
}

static int check_long_sample(struct tsb_plan *plan, const char *name, u64 ticks)
{
	u64 ms = div64_u64(ticks, plan->clock.khz);

	if (ticks > TSB_MAX_TICKS)
		return tsb_fail(
			&plan->error, -ERANGE,
			"the TSC moved by %lld ticks within one sample of '%s'; it is unstable, or the machine was paused",
			(long long)ticks, name);
	if (plan->irq_budget_ms && ms >= plan->irq_budget_ms)
		return tsb_fail(
			&plan->error, -ETIME,
			"one sample of '%s' kept IRQs off for %llu ms, and the budget is %u ms; shorten the body, or raise the module parameter irq_budget_ms",
			name, ms, plan->irq_budget_ms);
	return 0;
}

/*
 * Takes from 1 to @wanted samples into the set's chunk, and returns how many.
 * Sets @fitting to the number that would fill @slice ticks.
 */
static int take_chunk(struct tsb_set *set, const struct tsb_series *series,
		      u32 wanted, u64 slice, u32 *fitting)
{
	struct tsb_plan *plan = set->plan;
	const tscbench_window window =
		series->snippet->windows[series->method][series->alignment];
	const unsigned long param = series->param;
	const unsigned int cpu = plan->request.cpu;
	void *const state = series->state;
	u64 *next = set->chunk, *const end = next + wanted;
	u64 ticks = 0, start = tsb_now(), fit;
	enum tsb_fault fault;
	int taken, status;

	do {
		fault = tsb_sample(window, param, state, cpu, &ticks);
		*next++ = ticks;
	} while (likely(next < end && !fault && ticks < slice &&
			!tsb_should_yield()));

	taken = next - set->chunk;
	fit = div64_u64(taken * slice, (tsb_now() - start) | 1);
	*fitting = fit ? min_t(u64, fit, TSB_CHUNK_SAMPLES) : 1;
	WRITE_ONCE(plan->samples_done, plan->samples_done + taken);

	if (fault)
		return explain_fault(plan, series->snippet->name, fault);
	status = check_long_sample(plan, series->snippet->name, ticks);
	if (!status)
		status = plan->breathe(plan);
	if (!status && READ_ONCE(plan->stop))
		status = -ECANCELED;
	return status ? status : taken;
}

int tsb_sample_series(struct tsb_set *set, const struct tsb_series *series,
		      struct tsb_ensemble *ensemble)
{
	const struct tsb_plan *plan = set->plan;
	u64 allowed =
		div64_u64(plan->request.ensemble_us * plan->clock.khz, 1000);
	u64 slice = plan->clock.khz, start;
	u32 fitting, count = 0;
	int taken;

	if (allowed)
		slice = min_t(u64, slice, allowed / 4 + 1);

	/* The first sample is cold; the rest train the branch predictors. */
	taken = take_chunk(set, series, 1, slice, &fitting);
	if (taken > 0 && fitting > 1)
		taken = take_chunk(set, series,
				   min_t(u32, fitting, WARM_UP_SAMPLES), slice,
				   &fitting);
	if (taken < 0)
		return taken;

	tsb_histogram_reset(&set->histogram, plan->clock.step);
	start = tsb_now();
	do {
		taken = take_chunk(set, series,
				   min_t(u32, fitting, series->samples - count),
				   slice, &fitting);
		if (taken < 0)
			return taken;
		tsb_histogram_add_samples(&set->histogram, set->chunk, taken);
		if (count < series->keep)
			memcpy(set->kept + count, set->chunk,
			       min_t(u32, taken, series->keep - count) *
				       sizeof(u64));
		count += taken;
	} while (count < series->samples &&
		 (!allowed || tsb_now() - start < allowed));

	tsb_histogram_reduce(&set->histogram, ensemble);
	ensemble->samples = set->kept;
	ensemble->sample_count = min_t(u32, count, series->keep);
	return 0;
}
