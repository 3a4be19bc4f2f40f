/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Records the machine's settings as the kernel's own text. The Python side
 * interprets them when it reads the result.
 */
#ifndef TSB_FACTS_H
#define TSB_FACTS_H

/* Writes the "facts" record. @root, usually "", is put before each path. */
void output_facts(const char *root);

#endif
