// SPDX-License-Identifier: GPL-2.0
#include "plan.h"
#include "controls.h"
#include "names.h"
#include "sampler.h"

#define CONTROL_SAMPLES 250
/* Coprime to the alignments, so that a few rounds already span the line. */
#define ALIGNMENT_STRIDE 7

int tsb_plan_init(struct tsb_plan *plan)
{
	struct tsb_request *request = &plan->request;
	int method;

	if (!request->method[0])
		snprintf(request->method, sizeof(request->method), "%s",
			 tsb_method_names[0]);
	method = tsb_find_method(request->method, &plan->error);
	if (method < 0)
		return method;
	if (tsb_request_complete(request, plan->snippet, &plan->error))
		return plan->error.code;
	plan->method = method;
	plan->shuffle_state = (u32)tsb_now();
	plan->samples_to_keep = request->ensembles * request->samples;
	if (!request->raw)
		plan->samples_to_keep =
			min_t(u64, plan->samples_to_keep, TSB_TRACE_SAMPLES);
	return 0;
}

struct tsb_set *tsb_set_create(struct tsb_plan *plan, u32 index)
{
	size_t kept = min_t(u64, plan->samples_to_keep, plan->request.samples);
	size_t size = sizeof(struct tsb_set) + kept * sizeof(u64);
	struct tsb_set *set = tscbench_alloc(size);

	if (!set) {
		tsb_fail(
			&plan->error, -ENOMEM,
			"no memory for %zu bytes of samples; free some, or ask for fewer raw samples",
			size);
		return NULL;
	}
	set->plan = plan;
	set->index = index;
	return set;
}

static void shuffle_roles(struct tsb_plan *plan, int *roles, int count)
{
	for (int i = 0; i < count; i++) {
		int j;

		plan->shuffle_state =
			plan->shuffle_state * 1664525 + 1013904223;
		j = (plan->shuffle_state >> 16) % (i + 1);
		roles[i] = i;
		roles[i] = roles[j];
		roles[j] = i;
	}
}

static int run_ensemble(struct tsb_set *set, int role, unsigned long param,
			void *state)
{
	struct tsb_plan *plan = set->plan;
	const struct tsb_request *request = &plan->request;
	struct tsb_series series = {
		.snippet = tsb_controls[role],
		.method = plan->method,
		.param = param,
		.state = state,
		.samples = request->samples,
	};
	struct tsb_ensemble ensemble;
	int status;

	/* Minimums compare from one ensemble to the next only at one address. */
	if (!request->plain && !tsb_request_sweeps(request))
		series.alignment = plan->rounds_done * ALIGNMENT_STRIDE %
				   TSCBENCH_ALIGNMENTS;
	if (role == TSCBENCH_ROLE_SNIPPET) {
		series.snippet = plan->snippet;
		series.keep = min_t(u64, plan->samples_to_keep, series.samples);
	} else if (role != TSCBENCH_ROLE_TWIN) {
		/* These watch the core, so they always look the same way. */
		series.method = TSCBENCH_METHOD_lfence;
		series.alignment = 0;
		series.param = series.snippet->param_default;
		series.samples = min_t(u32, series.samples, CONTROL_SAMPLES);
	}

	status = tsb_sample_series(set, &series, &ensemble);
	if (status)
		return status;
	ensemble.role = role;
	ensemble.set = set->index;
	ensemble.round = plan->rounds_done;
	ensemble.alignment = series.alignment;
	ensemble.param = series.param;
	plan->samples_to_keep -= ensemble.sample_count;
	return plan->emit(plan, &ensemble);
}

static int run_round(struct tsb_set *set, unsigned long param, void *state)
{
	struct tsb_plan *plan = set->plan;
	int count = plan->request.plain ? 1 : TSCBENCH_ROLE_END;
	int roles[TSCBENCH_ROLE_END];

	shuffle_roles(plan, roles, count);
	for (int i = 0; i < count; i++) {
		int status = run_ensemble(set, roles[i], param, state);

		if (status)
			return status;
	}
	WRITE_ONCE(plan->rounds_done, plan->rounds_done + 1);
	return 0;
}

/* At least one round, between one setup and its teardown. */
static int run_rounds(struct tsb_set *set, unsigned long param, u32 rounds)
{
	struct tsb_plan *plan = set->plan;
	const struct tscbench_snippet *snippet = plan->snippet;
	u64 allowed = plan->request.set_ms * plan->clock.khz, start;
	void *state = NULL;
	int status = snippet->setup ? snippet->setup(param, &state) : 0;

	if (status == -EOPNOTSUPP)
		return tsb_fail(
			&plan->error, status,
			"the setup of '%s' says that this machine cannot run it",
			snippet->name);
	if (status)
		return tsb_fail(
			&plan->error, status == -ENOMEM ? status : -EIO,
			"the setup of '%s' returned %d for param=%lu; it must return 0 for the run to go on",
			snippet->name, status, param);
	start = tsb_now();
	do
		status = run_round(set, param, state);
	while (!status && --rounds &&
	       (!allowed || tsb_now() - start < allowed));
	if (snippet->teardown)
		snippet->teardown(state);
	return status;
}

int tsb_set_run(struct tsb_set *set)
{
	struct tsb_plan *plan = set->plan;
	const struct tsb_request *request = &plan->request;
	u32 ensembles = request->ensembles, sets = request->sets;
	u32 rounds = ensembles / sets + (set->index < ensembles % sets);
	int status = 0;

	if (!tsb_request_sweeps(request))
		return run_rounds(set, request->param, rounds);
	while (rounds-- && !status)
		status = run_rounds(set, request->param + plan->rounds_done, 1);
	return status;
}
