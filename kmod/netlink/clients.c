// SPDX-License-Identifier: GPL-2.0
#include <linux/netlink.h>
#include <net/net_namespace.h>

#include "clients.h"
#include "run/queue.h"

/* Keeps a run from being freed between looking it up and taking a reference. */
static DEFINE_MUTEX(lock);
static DEFINE_XARRAY(runs_by_port);

static void abandon(struct tsb_run *run)
{
	lockdep_assert_held(&lock);
	if (!run)
		return;
	tsb_run_cancel(run);
	tsb_stream_close(&run->stream);
	tsb_run_put(run);
}

struct tsb_run *tsb_client_start(u32 port, const struct tsb_request *request,
				 struct tsb_error *error)
{
	struct tsb_run *run = NULL;

	mutex_lock(&lock);
	/* Reserve the slot first, so that no run starts without an owner. */
	if (xa_reserve(&runs_by_port, port, GFP_KERNEL))
		tsb_fail(error, -ENOMEM,
			 "no memory for a client; free some and run again");
	else
		run = tsb_run_start(request, true, error);
	if (run) {
		kref_get(&run->references);
		abandon(xa_store(&runs_by_port, port, run, GFP_KERNEL));
	} else {
		xa_release(&runs_by_port, port);
	}
	mutex_unlock(&lock);
	return run;
}

struct tsb_run *tsb_client_run(u32 port)
{
	struct tsb_run *run;

	mutex_lock(&lock);
	run = xa_load(&runs_by_port, port);
	if (run)
		kref_get(&run->references);
	mutex_unlock(&lock);
	return run;
}

static int on_socket(struct notifier_block *block, unsigned long event,
		     void *data)
{
	const struct netlink_notify *socket = data;

	if (event == NETLINK_URELEASE && socket->protocol == NETLINK_GENERIC &&
	    net_eq(socket->net, &init_net)) {
		mutex_lock(&lock);
		abandon(xa_erase(&runs_by_port, socket->portid));
		mutex_unlock(&lock);
	}
	return NOTIFY_DONE;
}

static struct notifier_block notifier = { .notifier_call = on_socket };

int tsb_clients_init(void)
{
	return netlink_register_notifier(&notifier);
}

void tsb_clients_uninit(void)
{
	struct tsb_run *run;
	unsigned long port;

	netlink_unregister_notifier(&notifier);
	mutex_lock(&lock);
	xa_for_each(&runs_by_port, port, run)
		abandon(run);
	mutex_unlock(&lock);
	xa_destroy(&runs_by_port);
}
