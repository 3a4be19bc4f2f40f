/* SPDX-License-Identifier: GPL-2.0 */
/* Checks a function's name against /proc/kallsyms before it is probed. */
#ifndef TSB_SYMBOLS_H
#define TSB_SYMBOLS_H

#include "engine/error.h"

/* Takes NAME or MODULE:NAME. Accepts anything if the symbols cannot be read. */
int check_function(const char *name, struct tsb_error *error);

#endif
