// SPDX-License-Identifier: GPL-2.0
#include <tscbench/snippet.h>

typedef float vector __attribute__((vector_size(16), aligned(4)));

static int make_vector(unsigned long param, void **state)
{
	(void)param;
	*state = tscbench_alloc(sizeof(vector));
	return *state ? 0 : -ENOMEM;
}

TSCBENCH_SIMD(fpu_multiply, "sse2",
	      .description = "load, square and store four floats",
	      .setup = make_vector, .teardown = tscbench_free)
{
	vector *floats = state;

	*floats *= *floats;
}
