// SPDX-License-Identifier: GPL-2.0
#include "cost.h"
#include "controls.h"

#define EXTRA_LINKS (TSB_LONG_LINKS - TSB_SHORT_LINKS)
/* An imul takes 3 to 6 cycles. A busy sibling can only slow the add chain. */
#define LEAST_LATENCY 3
#define LEAST_CYCLE 10000
#define LEAST_RATIO_PERCENT 180
#define MOST_RATIO_PERCENT 625

void tsb_cost_add(struct tsb_cost *cost, const struct tsb_ensemble *ensemble,
		  u32 weight)
{
	tsb_moments_add(&cost->means[ensemble->role],
			tsb_moments_mean(&ensemble->inliers, 1000), weight);
	tsb_moments_add(&cost->medians[ensemble->role],
			tsb_wide(ensemble->median * 1000), weight);
}

static s64 excess(const struct tsb_moments *figures, int role, int base)
{
	return tsb_wide_narrow(tsb_moments_mean(&figures[role], 1)) -
	       tsb_wide_narrow(tsb_moments_mean(&figures[base], 1));
}

static s64 over_short(const struct tsb_moments *figures, int role)
{
	return excess(figures, role, TSCBENCH_ROLE_REFERENCE_SHORT);
}

/* Under QEMU's icount an imul and a NOP both take exactly one tick. */
static bool counts_instructions(const struct tsb_cost *cost)
{
	return over_short(cost->medians, TSCBENCH_ROLE_REFERENCE_LONG) ==
		       EXTRA_LINKS * 1000 &&
	       over_short(cost->medians, TSCBENCH_ROLE_CANARY) ==
		       (TSB_CANARY_NOPS - TSB_SHORT_LINKS) * 1000;
}

/* Returns the time of one imul, in millionths of a tick. */
static s64 imul_ticks(const struct tsb_cost *cost)
{
	return div64_s64(over_short(cost->means, TSCBENCH_ROLE_REFERENCE_LONG) *
				 1000,
			 EXTRA_LINKS);
}

/*
 * Returns the length of a core cycle in millionths of a tick, or 0 if the
 * reference chains do not behave as on a real core.
 */
static s64 core_cycle(const struct tsb_cost *cost)
{
	s64 imul = imul_ticks(cost);
	s64 add = div64_s64(
		over_short(cost->means, TSCBENCH_ROLE_REFERENCE_ADD) * 1000 +
			imul * TSB_SHORT_LINKS,
		TSB_ADD_LINKS);
	s64 ratio, cycle;

	if (imul <= 0 || add <= 0)
		return 0;
	ratio = div64_s64(imul * 100, add);
	if (ratio < LEAST_RATIO_PERCENT || ratio > MOST_RATIO_PERCENT)
		return 0;
	cycle = div64_s64(imul, max_t(int, LEAST_LATENCY,
				      div64_s64(ratio + 74, 100)));
	return cycle < LEAST_CYCLE ? 0 : cycle;
}

static s64 over_twin(const struct tsb_moments *figures, u32 batch)
{
	return div64_s64(excess(figures, TSCBENCH_ROLE_SNIPPET,
				TSCBENCH_ROLE_TWIN),
			 batch);
}

static s64 net_ticks(const struct tsb_cost *cost, const struct tsb_plan *plan,
		     bool real_core)
{
	const struct tsb_request *request = &plan->request;
	u32 batch = request->batch;

	if (plan->report.value[TSCBENCH_R_EMPTY_BODY] == 1)
		return 0;
	if (batch > 1)
		return div64_s64(excess(cost->means, TSCBENCH_ROLE_SNIPPET,
					TSCBENCH_ROLE_HALF_BATCH),
				 batch - tsb_half_batch(batch));
	/*
	 * The short reference can serve as the zero only if it was timed in the
	 * same way as the snippet. Otherwise subtract the twin.
	 */
	if (!real_core || request->cold || request->probe ||
	    plan->fence != plan->reference_fence)
		return over_twin(cost->means, 1);
	return over_short(cost->means, TSCBENCH_ROLE_SNIPPET) +
	       div64_s64(imul_ticks(cost) * TSB_SHORT_LINKS, 1000);
}

/* value * 10^6 / divisor, for a value of up to 50 bits. */
static s64 ratio_in_millionths(s64 value, s64 divisor)
{
	s64 whole = div64_s64(value, divisor);

	return whole * 1000000 +
	       div64_s64((value - whole * divisor) * 1000000, divisor);
}

struct tsb_net_cost tsb_cost_net(const struct tsb_cost *cost,
				 const struct tsb_plan *plan, bool emulated)
{
	struct tsb_net_cost net = { .unit = TSB_COST_UNKNOWN };
	s64 cycle;

	if (plan->request.plain)
		return net;
	for (int role = 0; role < tsb_role_count(&plan->request); role++)
		if (!cost->means[role].count)
			return net;
	if (counts_instructions(cost)) {
		net.unit = TSB_COST_INSTRUCTIONS;
		net.instructions =
			over_twin(cost->medians, plan->request.batch);
		return net;
	}
	cycle = emulated ? 0 : core_cycle(cost);
	net.unit = cycle ? TSB_COST_CYCLES : TSB_COST_TICKS;
	net.ticks = net_ticks(cost, plan, cycle);
	net.ns = ratio_in_millionths(net.ticks, plan->clock.khz);
	if (cycle)
		net.cycles = ratio_in_millionths(net.ticks, cycle);
	return net;
}
