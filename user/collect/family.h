/* SPDX-License-Identifier: GPL-2.0 */
/* Requests to the module's generic netlink family, and their answers. */
#ifndef TSB_FAMILY_H
#define TSB_FAMILY_H

#include <netlink/attr.h>
#include <netlink/msg.h>

#include "engine/error.h"

/* Gets a reply's attributes, by type. Returns nonzero if it is malformed. */
typedef int (*reply_handler)(struct nlattr **attributes, void *context);

int family_connect(struct tsb_error *error);
struct nl_msg *family_request(int command);
/* Sends and frees the request, and handles all of its replies. */
int family_ask(struct nl_msg *request, reply_handler handle, void *context,
	       struct tsb_error *error);

#endif
