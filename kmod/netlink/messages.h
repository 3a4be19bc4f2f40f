/* SPDX-License-Identifier: GPL-2.0 */
/* Writes our objects as netlink attributes. Each gives -EMSGSIZE or 0. */
#ifndef TSB_MESSAGES_H
#define TSB_MESSAGES_H

#include <net/genetlink.h>

#include "engine/code.h"
#include "run/run.h"

int tsb_put_info(struct sk_buff *message);
int tsb_put_snippet(struct sk_buff *message,
		    const struct tscbench_snippet *snippet);
int tsb_put_listing(struct sk_buff *message, const struct tsb_listing *listing);
size_t tsb_status_size(const struct tsb_run *run);
int tsb_put_status(struct sk_buff *message, const struct tsb_run *run);

/* An ensemble takes several messages: its figures, its bins, its samples. */
u32 tsb_ensemble_parts(const struct tsb_ensemble *ensemble);
int tsb_put_ensemble_part(struct sk_buff *message,
			  const struct tsb_ensemble *ensemble, u32 part);

#endif
