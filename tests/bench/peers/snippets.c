// SPDX-License-Identifier: GPL-2.0
#include <tscbench/snippet.h>

#include "work.h"

static int make_buffers(unsigned long param, void **state)
{
	(void)param;
	*state = tscbench_alloc(2 * COPIED_BYTES);
	return *state ? 0 : -ENOMEM;
}

#define DEFINE(name, input, body)                                     \
	TSCBENCH(name, .param_default = input, .setup = make_buffers, \
		 .teardown = tscbench_free)                           \
	{                                                             \
		body;                                                 \
	}

FOR_EACH_WORK(DEFINE)
