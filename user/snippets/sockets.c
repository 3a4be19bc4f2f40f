// SPDX-License-Identifier: GPL-2.0
/* Unix sockets in the private folder: nothing here reaches a network. */
#include <sys/socket.h>
#include <sys/un.h>

#include "sandbox.h"

#define SERVER box->descriptors[0]
#define CLIENT box->descriptors[1]
#define ADDRESS (const struct sockaddr *)&name, sizeof(name)

static const struct sockaddr_un name = { AF_UNIX, "b" };
static const int on = 1;
static socklen_t length;

SANDBOX_HOOK(make, SERVER = MUST(socket(AF_UNIX, SOCK_STREAM, 0));
	     length = PAGE)
SANDBOX_HOOK(make_bound, make(param, box); MUST(bind(SERVER, ADDRESS)))
SANDBOX_HOOK(make_connected, make_bound(param, box); MUST(listen(SERVER, 1));
	     CLIENT = MUST(socket(AF_UNIX, SOCK_STREAM, 0));
	     MUST(connect(CLIENT, ADDRESS)))
SANDBOX_HOOK(drop, close(SERVER); unlink("b"))
SANDBOX_HOOK(drop_result, close(box->result))
SANDBOX_HOOK(drop_all, close(box->result); close(CLIENT); drop(param, box))

SYSCALL(socket, socket(AF_UNIX, SOCK_STREAM, 0), .after_sample = drop_result)
SYSCALL(bind, bind(SERVER, ADDRESS), .before_sample = make,
	.after_sample = drop)
SYSCALL(listen, listen(SERVER, 1), .before_sample = make_bound,
	.after_sample = drop)
SYSCALL(accept, accept(SERVER, NULL, NULL), .before_sample = make_connected,
	.after_sample = drop_all)
SYSCALL(getsockname,
	getsockname(SERVER, (struct sockaddr *)box->buffer, &length),
	.before_sample = make_bound, .after_sample = drop)
SYSCALL(setsockopt,
	setsockopt(SERVER, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof(on)),
	.before_sample = make, .after_sample = drop)
