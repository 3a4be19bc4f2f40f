// SPDX-License-Identifier: GPL-2.0
/* Snippets that use the kernel, for the targets kernel and vm. */
#include <linux/slab.h>
#include <tscbench/snippet.h>

TSCBENCH(alloc_free, .description = "kmalloc and kfree of param bytes",
	 .param_default = 64, .param_max = 8192)
{
	kfree(kmalloc(param, GFP_ATOMIC));
}

MODULE_DESCRIPTION("An outside module with its own snippets");
MODULE_LICENSE("GPL");
