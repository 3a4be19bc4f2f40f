// SPDX-License-Identifier: GPL-2.0
#include <linux/delay.h>
#include <linux/gfp.h>
#include <tscbench/snippet.h>

#define ALLOCATES .needs = TSCBENCH_NEEDS_SPINLOCK

static void free_one(unsigned long param, void *state)
{
	kfree(tscbench_opaque(kmalloc(8, GFP_ATOMIC)));
}

/* Neither the hook's work nor kfree(NULL) may count. */
TSCBENCH(three, ALLOCATES, .before_sample = free_one)
{
	void *objects[] = { kmalloc(8, GFP_ATOMIC), kmalloc(64, GFP_ATOMIC),
			    kmalloc(512, GFP_ATOMIC), NULL };

	for (int i = 0; i < ARRAY_SIZE(objects); i++)
		kfree(tscbench_opaque(objects[i]));
}

static unsigned int calls;

TSCBENCH(refill, ALLOCATES)
{
	if (++calls % 20 == 0)
		free_page(__get_free_page(GFP_ATOMIC));
}

TSCBENCH(nap, .needs = TSCBENCH_NEEDS_SLEEP)
{
	usleep_range(2000, 2000);
}
