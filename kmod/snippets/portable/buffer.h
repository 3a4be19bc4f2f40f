/* SPDX-License-Identifier: GPL-2.0 */
/* Buffers of random bytes, for the snippets whose param is a size. */
#ifndef TSB_BUFFER_H
#define TSB_BUFFER_H

#include <tscbench/snippet.h>

/*
 * The state is two buffers of param bytes. The first is random, and the second
 * is zeroed and begins on the next cache line.
 */
#define BY_SIZE                                                      \
	.param_default = 256, .param_min = 1, .param_max = 16 << 20, \
	.setup = make_buffers, .teardown = tscbench_free

static inline char *second_buffer(unsigned long size, void *state)
{
	return (char *)state + ((size + 63) & ~63UL);
}

static inline int make_buffers(unsigned long size, void **state)
{
	unsigned long long *words = tscbench_alloc(2 * size + 128);

	if (!words)
		return -ENOMEM;
	for (unsigned long i = 0; i * sizeof(*words) < size; i++)
		words[i] = tscbench_random();
	tscbench_declare_data(words, 2 * size + 64);
	*state = words;
	return 0;
}

#endif
