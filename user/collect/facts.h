/* SPDX-License-Identifier: GPL-2.0 */
/* The machine's settings, as the kernel spells them. Findings are derived on reading. */
#ifndef TSB_FACTS_H
#define TSB_FACTS_H

/* Writes the record. @root stands for "/", and is usually empty. */
void output_facts(const char *root);

#endif
