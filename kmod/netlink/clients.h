/* SPDX-License-Identifier: GPL-2.0 */
/* Which netlink socket owns which run. Closing the socket ends the run. */
#ifndef TSB_CLIENTS_H
#define TSB_CLIENTS_H

#include "run/run.h"

int tsb_clients_init(void);
void tsb_clients_uninit(void);

/* These return a reference, or NULL. */
struct tsb_run *tsb_client_start(u32 port, const struct tsb_request *request,
				 struct tsb_error *error);
struct tsb_run *tsb_client_run(u32 port);

#endif
