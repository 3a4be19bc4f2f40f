// SPDX-License-Identifier: GPL-2.0
/* The loaded module, through generic netlink. */
#include <sched.h>
#include <tscbench/version.h>
#include <unistd.h>

#include "core/names.h"
#include "family.h"
#include "output.h"
#include "reader.h"

#define POLL_US 10000

struct info {
	struct timer *timer;
	char version[TSCBENCH_NAME_SIZE];
};

struct status {
	u32 run, state, rounds_done, available;
	u64 samples_done;
	char module[TSCBENCH_NAME_SIZE];
	struct tsb_request request;
	struct tsb_error error;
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
	output_snippet(&snippet);
	return 0;
}

static int kernel_list(struct tsb_error *error)
{
	return family_ask(family_request(TSCBENCH_CMD_LIST), read_snippet, NULL,
			  error);
}

static int read_status(struct nlattr **attributes, void *context)
{
	static const int needed[] = {
		TSCBENCH_A_RUN,		 TSCBENCH_A_STATE,
		TSCBENCH_A_ROUNDS_DONE,	 TSCBENCH_A_SEQUENCE,
		TSCBENCH_A_SAMPLES_DONE, TSCBENCH_A_SNIPPET,
		TSCBENCH_A_MODULE,	 TSCBENCH_A_METHOD,
		TSCBENCH_A_SETTINGS
	};
	struct status *status = memset(context, 0, sizeof(*status));
	struct tsb_request *request = &status->request;
	struct nlattr *setting;
	int rest;

	for (size_t i = 0; i < ARRAY_SIZE(needed); i++)
		if (!attributes[needed[i]])
			return -1;
	status->run = nla_get_u32(attributes[TSCBENCH_A_RUN]);
	status->state = nla_get_u32(attributes[TSCBENCH_A_STATE]);
	status->rounds_done = nla_get_u32(attributes[TSCBENCH_A_ROUNDS_DONE]);
	status->available = nla_get_u32(attributes[TSCBENCH_A_SEQUENCE]);
	status->samples_done = nla_get_u64(attributes[TSCBENCH_A_SAMPLES_DONE]);
	nla_strlcpy(status->module, attributes[TSCBENCH_A_MODULE],
		    sizeof(status->module));
	nla_strlcpy(request->snippet, attributes[TSCBENCH_A_SNIPPET],
		    sizeof(request->snippet));
	nla_strlcpy(request->method, attributes[TSCBENCH_A_METHOD],
		    sizeof(request->method));
	nla_for_each_nested(setting, attributes[TSCBENCH_A_SETTINGS], rest)
		if (nla_type(setting) >= TSB_FIRST_SETTING &&
		    nla_type(setting) < TSCBENCH_S_END &&
		    tsb_request_set(request, nla_type(setting),
				    nla_get_u64(setting), &status->error))
			return -1;
	if (attributes[TSCBENCH_A_MESSAGE])
		tsb_fail(&status->error,
			 status->state == TSCBENCH_STATE_CANCELLED ?
				 -ECANCELED :
				 -EIO,
			 "%s", nla_get_string(attributes[TSCBENCH_A_MESSAGE]));
	return 0;
}

static int start(const struct tsb_request *request, struct status *status,
		 struct tsb_error *error)
{
	struct nl_msg *message = family_request(TSCBENCH_CMD_START);
	struct nlattr *settings;

	nla_put_string(message, TSCBENCH_A_SNIPPET, request->snippet);
	nla_put_string(message, TSCBENCH_A_METHOD, request->method);
	if (request->given) {
		settings = nla_nest_start(message,
					  TSCBENCH_A_SETTINGS | NLA_F_NESTED);
		for (int setting = TSB_FIRST_SETTING; setting < TSCBENCH_S_END;
		     setting++)
			if (tsb_request_has(request, setting))
				nla_put_u64(message, setting,
					    tsb_request_get(request, setting));
		nla_nest_end(message, settings);
	}
	return family_ask(message, read_status, status, error);
}

static int ask_about_run(int command, struct status *status,
			 struct tsb_error *error)
{
	struct nl_msg *message = family_request(command);

	nla_put_u32(message, TSCBENCH_A_RUN, status->run);
	return family_ask(message, read_status, status, error);
}

static int follow(struct status *status, struct tsb_error *error)
{
	static struct reader reader;
	double idle = 0;

	memset(&reader, 0, sizeof(reader));
	while (!reader_catch_up(&reader, status->available, error)) {
		u64 seen = status->samples_done;

		if (status->state != TSCBENCH_STATE_RUNNING) {
			*error = status->error;
			break;
		}
		usleep(POLL_US);
		if (ask_about_run(interrupted ? TSCBENCH_CMD_CANCEL :
						TSCBENCH_CMD_STATUS,
				  status, error))
			break;
		if (seen != status->samples_done) {
			output_progress(status->rounds_done);
			idle = 0;
		} else if ((idle += POLL_US / 1e6) >= patience) {
			ask_about_run(TSCBENCH_CMD_CANCEL, status, error);
			return fail_hung(error, status->request.snippet);
		}
	}
	return error->code;
}

static int kernel_run(const struct tsb_request *request,
		      struct tsb_error *error)
{
	struct status status;
	cpu_set_t before, others;

	if (start(request, &status, error))
		return error->code;
	output_run(&status.request, status.request.snippet, status.module,
		   "irq-off");
	if (sched_getaffinity(0, sizeof(before), &before))
		return follow(&status, error);

	/* Keeps out of the measured CPU's caches; this fails if it is the only one. */
	others = before;
	CPU_CLR(status.request.cpu, &others);
	sched_setaffinity(0, sizeof(others), &others);
	follow(&status, error);
	sched_setaffinity(0, sizeof(before), &before);
	return error->code;
}

const struct target kernel_target = { kernel_open, kernel_list, kernel_run };
