// SPDX-License-Identifier: GPL-2.0
#include "core/controls.h"
#include "core/hypervisor.h"
#include "cost.h"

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

void tsb_show_thousandths(struct seq_file *file, const char *key, s64 value)
{
	u32 fraction;
	u64 whole = div_u64_rem(abs(value), 1000, &fraction);

	seq_printf(file, "%s: %s%llu.%03u\n", key, value < 0 ? "-" : "", whole,
		   fraction);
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

/* Millionths of a tick in a core cycle, or 0 if the chains do not tell. */
static s64 core_cycle(const struct tsb_cost *cost)
{
	s64 imul = div_s64(
		over_short(cost->means, TSCBENCH_ROLE_REFERENCE_LONG) * 1000,
		EXTRA_LINKS);
	s64 add = div_s64(over_short(cost->means, TSCBENCH_ROLE_REFERENCE_ADD) *
					  1000 +
				  imul * TSB_SHORT_LINKS,
			  TSB_ADD_LINKS);
	char hypervisor[TSB_HYPERVISOR_SIZE];
	s64 ratio;

	tsb_hypervisor(hypervisor);
	if (imul <= 0 || add <= 0 || !strcmp(hypervisor, TSB_QEMU_EMULATION))
		return 0;
	ratio = div64_s64(imul * 100, add);
	if (ratio < LEAST_RATIO_PERCENT || ratio > MOST_RATIO_PERCENT)
		return 0;
	return div_s64(imul,
		       max_t(int, LEAST_LATENCY, div_s64(ratio + 74, 100)));
}

static s64 net(const struct tsb_moments *figures, u32 batch)
{
	return div_s64(excess(figures, TSCBENCH_ROLE_SNIPPET,
			      TSCBENCH_ROLE_TWIN),
		       batch);
}

/* value * 10^6 / divisor, for a value of up to 50 bits. */
static s64 millions_of(s64 value, s64 divisor)
{
	s64 whole = div64_s64(value, divisor);

	return whole * 1000000 +
	       div64_s64((value - whole * divisor) * 1000000, divisor);
}

void tsb_cost_show(struct seq_file *file, const struct tsb_cost *cost, u32 khz,
		   u32 batch)
{
	s64 ticks, cycle;

	for (int role = 0; role < TSCBENCH_ROLE_END; role++) {
		if (cost->means[role].count)
			continue;
		seq_puts(
			file,
			"net_cost: unavailable, no round with a twin was completed\n");
		return;
	}
	if (counts_instructions(cost)) {
		tsb_show_thousandths(file, "net_instructions",
				     net(cost->medians, batch));
		return;
	}
	ticks = net(cost->means, batch);
	cycle = core_cycle(cost);
	if (cycle >= LEAST_CYCLE)
		tsb_show_thousandths(file, "net_cycles",
				     millions_of(ticks, cycle));
	else
		seq_puts(
			file,
			"net_cycles: unavailable, the reference chains do not behave as on a real core\n");
	tsb_show_thousandths(file, "net_ticks", ticks);
	tsb_show_thousandths(file, "net_ns", millions_of(ticks, khz));
}
