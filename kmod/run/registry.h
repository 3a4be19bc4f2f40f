/* SPDX-License-Identifier: GPL-2.0 */
/* The snippets of every loaded module, this one included. */
#ifndef TSB_REGISTRY_H
#define TSB_REGISTRY_H

#include "engine/error.h"

int tsb_registry_init(void);
void tsb_registry_uninit(void);

/* Finds a snippet and pins its module until tsb_registry_put(). */
const struct tscbench_snippet *tsb_registry_get(const char *name,
						struct module **owner,
						struct tsb_error *error);
void tsb_registry_put(struct module *owner);

/* Visits snippets from @first on, until one returns nonzero. Returns its index. */
int tsb_registry_visit(int first,
		       int (*visit)(const struct tscbench_snippet *, void *),
		       void *context);

#endif
