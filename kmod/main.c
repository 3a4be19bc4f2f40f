// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading, and the run that the module parameter "run" asks for. */
#include <tscbench/version.h>

#include "calibration.h"
#include "debugfs.h"
#include "netlink.h"
#include "registry.h"
#include "run.h"

static char run_line[TSB_MAX_LINE];

static int append_to_line(const char *value, const struct kernel_param *param)
{
	size_t used = strlen(run_line), room = sizeof(run_line) - used;

	if (snprintf(run_line + used, room, " %s%s", (char *)param->arg,
		     value) < (int)room)
		return 0;
	return -ENOSPC;
}

static const struct kernel_param_ops line_ops = { .set = append_to_line };

module_param_cb(run, &line_ops, "", 0);
MODULE_PARM_DESC(run, "Run this on loading: NAME key=value...");

/*
 * insmod drops the quotes of run="empty samples=10", so the keys arrive as
 * parameters. The kernel would ignore unknown ones, and the wrong run would go.
 */
#define LINE_KEY(key) module_param_cb(key, &line_ops, #key "=", 0)
LINE_KEY(method);
LINE_KEY(param);
LINE_KEY(param_last);
LINE_KEY(ensembles);
LINE_KEY(samples);
LINE_KEY(cpu);
LINE_KEY(raw);
LINE_KEY(sets);
LINE_KEY(plain);
LINE_KEY(ensemble_us);
LINE_KEY(set_ms);
LINE_KEY(context);
LINE_KEY(batch);
LINE_KEY(cold);
LINE_KEY(seed);
LINE_KEY(probe);
LINE_KEY(duration_ms);
LINE_KEY(children_of);
LINE_KEY(every_cpu);
LINE_KEY(counters);
LINE_KEY(pmu);

static int __init run_on_loading(void)
{
	struct tsb_error error = { 0 };

	if (!run_line[0] || !tsb_run_line(run_line, &error))
		return 0;
	pr_err("run=: %s\n", error.text);
	/* insmod would report ENOENT as an unknown symbol. */
	return -EINVAL;
}

static int __init tscbench_init(void)
{
	int status = tsb_registry_init();

	if (status)
		return status;
	status = tsb_runs_init();
	if (status)
		goto uninit_registry;
	tsb_calibration_start();
	status = run_on_loading();
	if (!status)
		status = tsb_netlink_init();
	if (status)
		goto uninit_runs;
	tsb_debugfs_init();
	return 0;

uninit_runs:
	tsb_runs_uninit();
uninit_registry:
	tsb_registry_uninit();
	return status;
}

static void __exit tscbench_exit(void)
{
	tsb_debugfs_uninit();
	tsb_netlink_uninit();
	tsb_runs_uninit();
	tsb_registry_uninit();
}

module_init(tscbench_init);
module_exit(tscbench_exit);
MODULE_DESCRIPTION("Times snippets of code between serialized TSC reads");
MODULE_LICENSE("GPL");
MODULE_VERSION(TSCBENCH_VERSION);
