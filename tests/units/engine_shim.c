// SPDX-License-Identifier: GPL-2.0
/* Calls into kmod/engine with plain arguments, for ctypes. */
#include "engine/clock.h"
#include "engine/cost.h"

static struct tsb_histogram histogram;
static char text[1024];

static void append_wide(struct tsb_wide value)
{
	char digits[TSB_WIDE_TEXT_SIZE];

	strcat(strcat(text, " "), tsb_wide_format(value, digits));
}

const char *reduce(const u64 *samples, u32 count, u32 step)
{
	struct tsb_ensemble ensemble;

	tsb_histogram_reset(&histogram, step);
	tsb_histogram_add_samples(&histogram, samples, count);
	tsb_histogram_reduce(&histogram, &ensemble);
	sprintf(text, "%llu %llu %llu %llu %llu %llu", ensemble.min,
		ensemble.max, ensemble.median, ensemble.limit,
		ensemble.inliers.count, ensemble.overflow);
	append_wide(ensemble.all.sum);
	append_wide(ensemble.inliers.sum);
	append_wide(tsb_moments_variance(&ensemble.all));
	return text;
}

const char *wide_variance(const struct tsb_wide *values, const u64 *times,
			  u32 count)
{
	struct tsb_moments moments = { 0 };

	for (u32 i = 0; i < count; i++)
		tsb_moments_add(&moments, values[i], times[i]);
	text[0] = '\0';
	append_wide(tsb_moments_variance(&moments));
	return text;
}

u32 step_of(const u64 *samples, u32 count)
{
	tsb_histogram_reset(&histogram, 0);
	tsb_histogram_add_samples(&histogram, samples, count);
	tsb_histogram_sort(&histogram);
	return tsb_step_of(histogram.sorted, histogram.used);
}

static struct tsb_cost cost;

void add_to_cost(int role, const u64 *samples, u32 count, u32 step)
{
	struct tsb_ensemble ensemble;

	tsb_histogram_reset(&histogram, step);
	tsb_histogram_add_samples(&histogram, samples, count);
	tsb_histogram_reduce(&histogram, &ensemble);
	ensemble.role = role;
	tsb_cost_add(&cost, &ensemble, 1);
}

/* Cycles, ticks and nanoseconds, in thousandths. The next cost starts afresh. */
const char *net_cost(u32 khz, u32 batch, bool cold, bool empty_body)
{
	struct tsb_plan plan = { .request = { .batch = batch, .cold = cold },
				 .clock.khz = khz };
	struct tsb_net_cost net;

	plan.report.value[TSCBENCH_R_EMPTY_BODY] = empty_body;
	net = tsb_cost_net(&cost, &plan, false);
	memset(&cost, 0, sizeof(cost));
	sprintf(text, "%lld %lld %lld", net.cycles, net.ticks, net.ns);
	return text;
}

const char *parse(char *line)
{
	struct tsb_request request = { 0 };
	struct tsb_error error = { 0 };

	if (tsb_request_parse(&request, line, &error))
		sprintf(text, "refused: %s", error.text);
	else
		sprintf(text, "%s %s %llu %llu %llu", request.snippet,
			request.method, request.param, request.param_last,
			request.samples);
	return text;
}
