// SPDX-License-Identifier: GPL-2.0
/* Snippets that use the kernel, for the targets kernel and vm. */
#include <linux/jhash.h>
#include <linux/random.h>
#include <linux/slab.h>
#include <tscbench/snippet.h>

TSCBENCH(alloc_free, .description = "kmalloc and kfree of param bytes",
	 .param_default = 64, .param_max = 8192,
	 .needs = TSCBENCH_NEEDS_SPINLOCK)
{
	kfree(kmalloc(param, GFP_ATOMIC));
}

/* A driver can time its own static functions, and keep its own module_init. */
static u32 seed;

static noinline u32 queue_of(u32 flow)
{
	return jhash_1word(flow, seed) % 16;
}

TSCBENCH(pick_queue, .description = "a static function of this module",
	 .context = TSCBENCH_SOFTIRQ)
{
	tscbench_keep(queue_of(param));
}

static int __init example_init(void)
{
	seed = get_random_u32();
	return 0;
}

static void __exit example_exit(void)
{
}

module_init(example_init);
module_exit(example_exit);
MODULE_DESCRIPTION("An outside module with its own snippets");
MODULE_LICENSE("GPL");
