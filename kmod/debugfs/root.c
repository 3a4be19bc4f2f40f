// SPDX-License-Identifier: GPL-2.0
#include <linux/capability.h>
#include <linux/uaccess.h>

#include "calibration.h"
#include "last.h"
#include "root.h"
#include "run/queue.h"
#include "run/registry.h"

static struct dentry *root;

/* A write can return only an errno, so the file "error" gives the reason. */
static DEFINE_MUTEX(error_lock);
static struct tsb_error last_error;

static int show_snippet(const struct tscbench_snippet *snippet, void *file)
{
	seq_printf(file, "%-24s %-16s ", snippet->name, snippet->module);
	seq_escape(file, snippet->description ?: "", "\r\n");
	seq_putc(file, '\n');
	return 0;
}

static int snippets_show(struct seq_file *file, void *unused)
{
	tsb_registry_visit(0, show_snippet, file);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(snippets);

static int calibration_show(struct seq_file *file, void *unused)
{
	return tsb_calibration_wait() ?: tsb_calibration_show(file, unused);
}
DEFINE_SHOW_ATTRIBUTE(calibration);

static int error_show(struct seq_file *file, void *unused)
{
	mutex_lock(&error_lock);
	if (last_error.code)
		seq_printf(file, "%s\n", last_error.text);
	mutex_unlock(&error_lock);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(error);

static int run_from_user(const char __user *buffer, size_t size,
			 struct tsb_error *error)
{
	char *line;

	if (!capable(CAP_SYS_ADMIN))
		return tsb_fail(
			error, -EPERM,
			"starting a run needs CAP_SYS_ADMIN; run as root");
	if (size >= TSB_MAX_LINE)
		return tsb_fail(error, -E2BIG,
				"the line has %zu bytes; write at most %d",
				size, TSB_MAX_LINE - 1);
	line = memdup_user_nul(buffer, size);
	if (IS_ERR(line))
		return tsb_fail(error, PTR_ERR(line),
				"cannot copy the line (error %ld)",
				PTR_ERR(line));
	if (strlen(line) < size - 1)
		tsb_fail(
			error, -EINVAL,
			"the line has a NUL byte at offset %zu; write plain text",
			strlen(line));
	else
		tsb_run_line(line, error);
	kfree(line);
	return error->code;
}

static ssize_t run_write(struct file *file, const char __user *buffer,
			 size_t size, loff_t *position)
{
	struct tsb_error error = { 0 };

	if (size && run_from_user(buffer, size, &error))
		pr_notice_ratelimited("%s\n", error.text);
	mutex_lock(&error_lock);
	last_error = error;
	mutex_unlock(&error_lock);
	/* Shells retry a write after EINTR, which would start the run again. */
	if (error.code == -EINTR)
		return -ECANCELED;
	return error.code ?: (ssize_t)size;
}

static const struct file_operations run_fops = {
	.owner = THIS_MODULE,
	.open = nonseekable_open,
	.write = run_write,
};

void tsb_debugfs_init(void)
{
	root = debugfs_create_dir(KBUILD_MODNAME, NULL);
	debugfs_create_file("snippets", 0400, root, NULL, &snippets_fops);
	debugfs_create_file("calibration", 0400, root, NULL, &calibration_fops);
	debugfs_create_file("error", 0400, root, NULL, &error_fops);
	debugfs_create_file("run", 0200, root, NULL, &run_fops);
	tsb_last_create_files(root);
}

void tsb_debugfs_uninit(void)
{
	debugfs_remove_recursive(root);
}
