// SPDX-License-Identifier: GPL-2.0
/* Each body allocates and frees at once, so it times the fast paths. */
#include <linux/gfp.h>
#include <linux/mutex.h>
#include <linux/skbuff.h>
#include <tscbench/snippet.h>

#define FLAGS (GFP_ATOMIC | __GFP_NOWARN)
#define OBJECT_SIZE 256
#define MOST_IN_BULK 64

/* A failed allocation would give a falsely low cost, so it ends the run. */
static bool failed;

static bool all_succeeded(unsigned long param, void *state)
{
	if (!READ_ONCE(failed))
		return true;
	WRITE_ONCE(failed, false);
	return false;
}

#define ALLOCATES .check = all_succeeded

static __always_inline bool got(const void *memory)
{
	if (unlikely(!memory))
		WRITE_ONCE(failed, true);
	return memory;
}

TSCBENCH(alloc_kmalloc, .description = "kmalloc and kfree of param bytes",
	 ALLOCATES, .needs = TSCBENCH_NEEDS_SPINLOCK, .param_default = 64,
	 .param_min = 1, .param_max = 1 << 16)
{
	void *memory = kmalloc(param, FLAGS);

	if (got(memory))
		kfree(memory);
}

/* One cache for all the CPUs of a run. */
static DEFINE_MUTEX(cache_lock);
static struct kmem_cache *cache;
static unsigned int cache_users;

static int get_cache(unsigned long param, void **state)
{
	mutex_lock(&cache_lock);
	if (!cache_users)
		cache = kmem_cache_create("tscbench", OBJECT_SIZE, 0, 0, NULL);
	cache_users += !!cache;
	*state = cache;
	mutex_unlock(&cache_lock);
	return *state ? 0 : -ENOMEM;
}

static void put_cache(void *state)
{
	mutex_lock(&cache_lock);
	if (!--cache_users)
		kmem_cache_destroy(cache);
	mutex_unlock(&cache_lock);
}

TSCBENCH(alloc_cache, .description = "kmem_cache_alloc and free of 256 bytes",
	 ALLOCATES, .needs = TSCBENCH_NEEDS_SPINLOCK, .setup = get_cache,
	 .teardown = put_cache)
{
	void *object = kmem_cache_alloc(state, FLAGS);

	if (got(object))
		kmem_cache_free(state, object);
}

/*
 * The array is not on the body's stack, because many kernels would spend time
 * zeroing it inside the window.
 */
struct bulk {
	void *cache;
	void *objects[MOST_IN_BULK];
};

static int make_bulk(unsigned long param, void **state)
{
	struct bulk *bulk = *state = tscbench_alloc(sizeof(*bulk));
	int status = bulk ? get_cache(param, &bulk->cache) : -ENOMEM;

	if (status)
		tscbench_free(bulk);
	return status;
}

static void free_bulk(void *state)
{
	put_cache(((struct bulk *)state)->cache);
	tscbench_free(state);
}

/* The bulk calls turn IRQs on when they are done. */
TSCBENCH(alloc_cache_bulk, .description = "the same for param objects in bulk",
	 ALLOCATES, .needs = TSCBENCH_NEEDS_SPINLOCK | TSCBENCH_NEEDS_IRQS,
	 .setup = make_bulk, .teardown = free_bulk, .param_default = 16,
	 .param_min = 1, .param_max = MOST_IN_BULK)
{
	struct bulk *bulk = state;

	if (likely(kmem_cache_alloc_bulk(bulk->cache, FLAGS, param,
					 bulk->objects)))
		kmem_cache_free_bulk(bulk->cache, param, bulk->objects);
	else
		WRITE_ONCE(failed, true);
}

TSCBENCH(alloc_pages, .description = "alloc_pages and free of order param",
	 ALLOCATES, .needs = TSCBENCH_NEEDS_SPINLOCK, .param_max = 8)
{
	struct page *page = alloc_pages(FLAGS, param);

	if (got(page))
		__free_pages(page, param);
}

/* Releasing an skb is not allowed with IRQs off. */
TSCBENCH(alloc_skb, .description = "alloc_skb and consume_skb of param bytes",
	 ALLOCATES, .needs = TSCBENCH_NEEDS_SPINLOCK | TSCBENCH_NEEDS_IRQS,
	 .context = TSCBENCH_SOFTIRQ, .param_default = 1500,
	 .param_max = 1 << 16)
{
	struct sk_buff *skb = alloc_skb(param, FLAGS);

	if (got(skb))
		consume_skb(skb);
}
