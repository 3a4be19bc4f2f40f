// SPDX-License-Identifier: GPL-2.0
#include <linux/mutex.h>
#include <linux/notifier.h>

#include "engine/names.h"
#include "registry.h"

static DEFINE_MUTEX(lock);
/* Parallel arrays, so that the first can go to tsb_find_snippet(). */
static const struct tscbench_snippet **snippets;
static struct module **owners;
static int count;

static int refuse_value(const char *value, const struct kernel_param *param)
{
	return -EPERM;
}

const struct kernel_param_ops tscbench_snippet_ops = { .set = refuse_value };
EXPORT_SYMBOL_GPL(tscbench_snippet_ops);

static int add(const struct tscbench_snippet *snippet, struct module *owner)
{
	void *grown;

	lockdep_assert_held(&lock);
	if (snippet->version != TSCBENCH_SNIPPET_VERSION) {
		pr_err("%s has snippets of version %u, and this module takes %u; rebuild it with the current tscbench/snippet.h\n",
		       owner->name, snippet->version, TSCBENCH_SNIPPET_VERSION);
		return -ENOEXEC;
	}
	for (int i = 0; i < count; i++) {
		if (owners[i] != owner ||
		    strcmp(snippets[i]->name, snippet->name))
			continue;
		pr_err("%s has two snippets '%s'; rename one\n", owner->name,
		       snippet->name);
		return -ENOTUNIQ;
	}
	grown = krealloc_array(snippets, count + 1, sizeof(*snippets),
			       GFP_KERNEL);
	if (!grown)
		return -ENOMEM;
	snippets = grown;
	grown = krealloc_array(owners, count + 1, sizeof(*owners), GFP_KERNEL);
	if (!grown)
		return -ENOMEM;
	owners = grown;
	snippets[count] = snippet;
	owners[count++] = owner;
	return 0;
}

static void remove_module(struct module *owner)
{
	int kept = 0;

	mutex_lock(&lock);
	for (int i = 0; i < count; i++) {
		if (owners[i] == owner)
			continue;
		snippets[kept] = snippets[i];
		owners[kept++] = owners[i];
	}
	count = kept;
	mutex_unlock(&lock);
}

static int add_module(struct module *owner)
{
	int status = 0;

	mutex_lock(&lock);
	for (unsigned int i = 0; i < owner->num_kp && !status; i++)
		if (owner->kp[i].ops == &tscbench_snippet_ops)
			status = add(owner->kp[i].arg, owner);
	mutex_unlock(&lock);
	if (status)
		remove_module(owner);
	return status;
}

/*
 * A notifier can refuse a module only at MODULE_STATE_COMING, so snippets are
 * registered then, before the module's init has run.
 */
static int on_module(struct notifier_block *block, unsigned long state,
		     void *module)
{
	if (state == MODULE_STATE_COMING)
		return notifier_from_errno(add_module(module));
	if (state == MODULE_STATE_GOING)
		remove_module(module);
	return NOTIFY_OK;
}

static struct notifier_block notifier = { .notifier_call = on_module };

int tsb_registry_init(void)
{
	int status = add_module(THIS_MODULE);

	if (!status)
		status = register_module_notifier(&notifier);
	if (status) {
		kfree(snippets);
		kfree(owners);
	}
	return status;
}

void tsb_registry_uninit(void)
{
	unregister_module_notifier(&notifier);
	kfree(snippets);
	kfree(owners);
}

/* This module is not pinned: unloading it cancels the run instead. */
static bool pin(struct module *owner)
{
	lockdep_assert_held(&lock);
	return owner == THIS_MODULE ||
	       (READ_ONCE(owner->state) == MODULE_STATE_LIVE &&
		try_module_get(owner));
}

const struct tscbench_snippet *tsb_registry_get(const char *name,
						struct module **owner,
						struct tsb_error *error)
{
	const struct tscbench_snippet *snippet = NULL;
	int index;

	mutex_lock(&lock);
	index = tsb_find_snippet(snippets, count, name, error);
	if (index >= 0 && pin(owners[index])) {
		snippet = snippets[index];
		*owner = owners[index];
	} else if (index >= 0) {
		tsb_fail(
			error, -EAGAIN,
			"the module of '%s' is loading or unloading; try again",
			name);
	}
	mutex_unlock(&lock);
	return snippet;
}

void tsb_registry_put(struct module *owner)
{
	if (owner != THIS_MODULE)
		module_put(owner);
}

int tsb_registry_visit(int first,
		       int (*visit)(const struct tscbench_snippet *, void *),
		       void *context)
{
	int index = first;

	mutex_lock(&lock);
	while (index < count && !visit(snippets[index], context))
		index++;
	mutex_unlock(&lock);
	return index;
}
