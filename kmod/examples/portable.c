// SPDX-License-Identifier: GPL-2.0
/* Snippets that use nothing of the kernel, and so run on every target. */
#include <tscbench/snippet.h>

TSCBENCH(cube, .description = "two dependent multiplications")
{
	tscbench_keep(param * param * param);
}

static int make_buffers(unsigned long param, void **state)
{
	*state = tscbench_alloc(2 * param);
	return *state ? 0 : -ENOMEM;
}

TSCBENCH(copy, .description = "memcpy of param bytes", .param_default = 4096,
	 .param_min = 1, .param_max = 1 << 20, .setup = make_buffers,
	 .teardown = tscbench_free)
{
	memcpy((char *)state + param, state, param);
}
