// SPDX-License-Identifier: GPL-2.0
/* Says where its data and its stack lie, in either ring. */
#include <tscbench/snippet.h>

#ifdef __KERNEL__
#define say pr_info
#define own_memory(size) NULL
#define release_own(memory)
#else
#include <stdio.h>
#define say printf
#define own_memory malloc
#define release_own free
#endif

#define BYTES 300
#define MANY 20

static unsigned long stack;
static unsigned int stacks_seen;

static int allocate(unsigned long param, void **state)
{
	void *own = own_memory(BYTES);
	char *memory[MANY];
	int status = 0;

	for (int i = 0; i < MANY; i++) {
		memory[i] = tscbench_alloc(BYTES);
		if (!memory[i] || (unsigned long)memory[i] % 64 ||
		    memory[i][0] || memory[i][BYTES - 1])
			status = -EINVAL;
		else
			memset(memory[i], 1, BYTES);
	}
	say("data at %lu %lu %lu\n", (unsigned long)memory[0] % 4096,
	    (unsigned long)memory[1] % 4096, (unsigned long)own);
	for (int i = 0; i < MANY; i++)
		tscbench_free(memory[i]);
	release_own(own);
	tscbench_free(NULL);
	stacks_seen = stack = 0;
	return tscbench_alloc(~0UL - param) ? -EINVAL : status;
}

static void report(void *state)
{
	say("stacks seen %u\n", stacks_seen);
}

TSCBENCH(placed, .setup = allocate, .teardown = report)
{
	unsigned long here = (unsigned long)__builtin_frame_address(0);

	stacks_seen += here != stack;
	stack = here;
}
