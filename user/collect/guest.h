/* SPDX-License-Identifier: GPL-2.0 */
#ifndef COLLECT_GUEST_H
#define COLLECT_GUEST_H

#include <stdbool.h>

#define GUEST_COMMAND "--pause-guest"
#define ATTACHING_GUEST_COMMAND "--attach-and-pause-guest"

/* Returns the exit code. */
int guest_pause_and_copy_input(bool with_attachment);

#endif
