/* SPDX-License-Identifier: GPL-2.0 */
/* Finds snippets and methods by name, or suggests what may have been meant. */
#ifndef TSB_NAMES_H
#define TSB_NAMES_H

#include "error.h"

extern const char *const tsb_method_names[TSCBENCH_METHOD_COUNT];

u32 tsb_edit_distance(const char *typed, const char *known);

/* Returns the method, or an error if it is unknown or unusable here. */
int tsb_find_method(const char *name, struct tsb_error *error);
/* Takes NAME or MODULE:NAME. Returns the index, or an error. */
int tsb_find_snippet(const struct tscbench_snippet *const *snippets, int count,
		     const char *name, struct tsb_error *error);

#endif
