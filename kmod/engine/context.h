/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a snippet can run here, and in which context. */
#ifndef TSB_CONTEXT_H
#define TSB_CONTEXT_H

#include "request.h"

#define TSB_CONTEXTS_TEXT_SIZE 48

extern const char *const tsb_context_names[TSCBENCH_CONTEXT_COUNT];

unsigned int tsb_declared_needs(const struct tscbench_snippet *snippet);
/* Writes the allowed contexts with commas between, the usual one first. */
void tsb_list_contexts(const struct tscbench_snippet *snippet, char *text);
/*
 * Returns the context and writes its name into the request. Returns -ENXIO if
 * the snippet cannot run in that context or on this machine.
 */
int tsb_choose_context(const struct tscbench_snippet *snippet,
		       struct tsb_request *request, struct tsb_error *error);

#endif
