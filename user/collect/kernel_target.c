// SPDX-License-Identifier: GPL-2.0
/* The targets kernel and vm, which drive the module through generic netlink. */
#include <sched.h>
#include <tscbench/version.h>
#include <unistd.h>

#include "command.h"
#include "engine/names.h"
#include "family.h"
#include "output.h"
#include "reader.h"
#include "status.h"
#include "symbols.h"

#define POLL_US 10000

struct info {
	struct timer *timer;
	char version[TSCBENCH_NAME_SIZE];
};

static int read_info(struct nlattr **attributes, void *context)
{
	struct info *info = context;
	struct nlattr *name;
	int rest;

	if (!attributes[TSCBENCH_A_VERSION] ||
	    !attributes[TSCBENCH_A_TSC_KHZ] ||
	    !attributes[TSCBENCH_A_TSC_STEP] || !attributes[TSCBENCH_A_METHODS])
		return -1;
	nla_strlcpy(info->version, attributes[TSCBENCH_A_VERSION],
		    sizeof(info->version));
	info->timer->clock.khz = nla_get_u32(attributes[TSCBENCH_A_TSC_KHZ]);
	info->timer->clock.step = nla_get_u32(attributes[TSCBENCH_A_TSC_STEP]);
	nla_for_each_nested(name, attributes[TSCBENCH_A_METHODS], rest)
		for (int method = 0; method < TSCBENCH_METHOD_COUNT; method++)
			if (!nla_strcmp(name, tsb_method_names[method]))
				info->timer->methods[method] = true;
	return 0;
}

static int kernel_open(struct timer *timer, struct tsb_error *error)
{
	struct info info = { .timer = timer };

	if (family_connect(error) ||
	    family_ask(family_request(TSCBENCH_CMD_INFO), read_info, &info,
		       error))
		return error->code;
	if (strcmp(info.version, TSCBENCH_VERSION))
		return tsb_fail(
			error, -EPROTO,
			"the loaded module is version %s and this collector is %s; replace the module with 'sudo tscbench module unload', then 'load'",
			info.version, TSCBENCH_VERSION);
	return 0;
}

static int read_snippet(struct nlattr **attributes, void *context)
{
	struct tscbench_snippet snippet;

	(void)context;
	for (int type = TSCBENCH_A_SNIPPET; type <= TSCBENCH_A_PARAM_MAX;
	     type++)
		if (!attributes[type])
			return -1;
	snippet.name = nla_get_string(attributes[TSCBENCH_A_SNIPPET]);
	snippet.module = nla_get_string(attributes[TSCBENCH_A_MODULE]);
	snippet.description =
		nla_get_string(attributes[TSCBENCH_A_DESCRIPTION]);
	snippet.param_default =
		nla_get_u64(attributes[TSCBENCH_A_PARAM_DEFAULT]);
	snippet.param_min = nla_get_u64(attributes[TSCBENCH_A_PARAM_MIN]);
	snippet.param_max = nla_get_u64(attributes[TSCBENCH_A_PARAM_MAX]);
	if (!attributes[TSCBENCH_A_CONTEXTS] ||
	    !attributes[TSCBENCH_A_POSITION])
		return -1;
	snippet.position = nla_get_u32(attributes[TSCBENCH_A_POSITION]);
	output_snippet(&snippet,
		       nla_get_string(attributes[TSCBENCH_A_CONTEXTS]));
	return 0;
}

static int kernel_list(struct tsb_error *error)
{
	return family_ask(family_request(TSCBENCH_CMD_LIST), read_snippet, NULL,
			  error);
}

static int read_code(struct nlattr **attributes, void *context)
{
	const struct nlattr *own = attributes[TSCBENCH_A_CODE];
	const struct nlattr *twin = attributes[TSCBENCH_A_TWIN_CODE];

	(void)context;
	if (!own || !twin || !attributes[TSCBENCH_A_ADDRESS])
		return -1;
	output_code(nla_get_u64(attributes[TSCBENCH_A_ADDRESS]),
		    &(struct tsb_listing){ { nla_data(own), nla_len(own) },
					   { nla_data(twin), nla_len(twin) } });
	return 0;
}

/* The run goes on without its code if a lockdown hides that. */
static void ask_for_code(const char *snippet)
{
	struct nl_msg *request = family_request(TSCBENCH_CMD_CODE);

	nla_put_string(request, TSCBENCH_A_SNIPPET, snippet);
	family_ask(request, read_code, NULL, &(struct tsb_error){ 0 });
}

/* Starts the user's command once the probe is armed. */
static int start_command_if_armed(const struct status *status, bool *started,
				  struct tsb_error *error)
{
	if (!command_words || !status->armed || *started)
		return 0;
	*started = true;
	return command_start(error);
}

static int follow(struct status *status, struct tsb_error *error)
{
	static struct reader reader;
	bool command_started = false;
	double idle = 0;

	memset(&reader, 0, sizeof(reader));
	while (!reader_catch_up(&reader, status->available, error)) {
		u64 seen = status->samples_done;

		if (status->state != TSCBENCH_STATE_RUNNING) {
			*error = status->error;
			return error->code;
		}
		if (start_command_if_armed(status, &command_started, error))
			break;
		usleep(POLL_US);
		if (status_update(interrupted || command_ended() ?
					  TSCBENCH_CMD_CANCEL :
					  TSCBENCH_CMD_STATUS,
				  status, error))
			break;
		if (seen != status->samples_done || status->request.probe) {
			output_progress(status->rounds_done);
			idle = 0;
		} else if ((idle += POLL_US / 1e6) >= timeout_seconds) {
			fail_hung(error, status->request.snippet);
			break;
		}
	}
	status_update(TSCBENCH_CMD_CANCEL, status, &(struct tsb_error){ 0 });
	return error->code;
}

/*
 * Polls from a CPU that is not being measured, if there is one, so as not to
 * disturb the measured CPUs' caches.
 */
static void follow_from_elsewhere(struct status *status,
				  struct tsb_error *error)
{
	cpu_set_t before, others;
	/* A probe does not move, as its command would inherit the affinity. */
	bool moving = !status->request.probe &&
		      !sched_getaffinity(0, sizeof(before), &before);

	if (moving) {
		others = before;
		for (u32 i = 0; i < status->request.cpu_count; i++)
			CPU_CLR(status->request.cpus[i], &others);
		sched_setaffinity(0, sizeof(others), &others);
	}
	follow(status, error);
	if (moving)
		sched_setaffinity(0, sizeof(before), &before);
}

static int prepare_probe(struct tsb_request *request, struct tsb_error *error)
{
	if (check_function(request->snippet, error))
		return error->code;
	if (!command_words || tsb_request_has(request, TSCBENCH_S_CHILDREN_OF))
		return 0;
	return tsb_request_set(request, TSCBENCH_S_CHILDREN_OF, getpid(),
			       error);
}

static int kernel_run(const struct tsb_request *given, struct tsb_error *error)
{
	static struct status status;
	struct tsb_request request = *given;

	if ((request.probe && prepare_probe(&request, error)) ||
	    status_of_start(&request, &status, error))
		return error->code;
	output_run(&status.request, status.request.snippet, status.module);
	follow_from_elsewhere(&status, error);
	/*
	 * A probe may reach its limit of ensembles before the user's command
	 * ends. Let the command finish instead of killing it.
	 */
	if (!error->code && !request.duration_ms)
		command_await();
	command_finish();
	if (!request.probe && !error->code)
		ask_for_code(request.snippet);
	for (u32 i = 0; i < status.report_count; i++)
		output_report(&status.reports[i]);
	return error->code;
}

const struct target kernel_target = { kernel_open, kernel_list, kernel_run };
