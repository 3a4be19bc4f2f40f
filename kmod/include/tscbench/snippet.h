/* SPDX-License-Identifier: GPL-2.0 */
/* All that a snippet's author includes, in the kernel and in user mode. */
#ifndef TSCBENCH_SNIPPET_H
#define TSCBENCH_SNIPPET_H

#ifdef __KERNEL__
#include <linux/errno.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/types.h>
#else
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#endif

#include <tscbench/fence.h>

/* Rises whenever the layout of struct tscbench_snippet changes. */
#define TSCBENCH_SNIPPET_VERSION 1
#define TSCBENCH_NAME_SIZE 64

#define __TSCBENCH_ENUMERATE(method, prefix) prefix##method,
enum tscbench_method {
	TSCBENCH_FOR_EACH_METHOD(__TSCBENCH_ENUMERATE, TSCBENCH_METHOD_)
		TSCBENCH_METHOD_COUNT
};

/**
 * struct tscbench_snippet - a body to time, and its options
 * @version: set by TSCBENCH()
 * @name: set by TSCBENCH()
 * @module: set by TSCBENCH()
 * @windows: set by TSCBENCH()
 * @description: one line for listings
 * @param_default: param when the run gives none; at least @param_min
 * @param_min: the smallest param that the body accepts
 * @param_max: the largest, or 0 for no limit
 * @setup: makes the body's state for each set, outside the window; may sleep.
 *	Returns 0, or a negative errno, which ends the run.
 * @teardown: undoes a successful @setup
 */
struct tscbench_snippet {
	unsigned int version;
	const char *name;
	const char *module;
	tscbench_window windows[TSCBENCH_METHOD_COUNT][TSCBENCH_ALIGNMENTS];

	const char *description;
	unsigned long param_default;
	unsigned long param_min;
	unsigned long param_max;
	int (*setup)(unsigned long param, void **state);
	void (*teardown)(void *state);
};

/**
 * TSCBENCH() - define and register a snippet
 * @id: its name, a C identifier
 * @...: options of &struct tscbench_snippet, as designated initializers
 *
 * The block that follows is the body. It sees ``unsigned long param`` and
 * ``void *state``. It is inlined many times, so asm labels must be numeric::
 *
 *	TSCBENCH(alloc_free, .param_default = 64)
 *	{
 *		kfree(kmalloc(param, GFP_ATOMIC));
 *	}
 */
#define TSCBENCH(id, ...)                                                    \
	__TSCBENCH_DEFINE(static, tscbench_snippet_##id, tscbench_body_##id, \
			  #id, __VA_ARGS__);                                 \
	__TSCBENCH_REGISTER(tscbench_snippet_##id);                          \
	__TSCBENCH_BODY(tscbench_body_##id)

/**
 * tscbench_keep() - stop the compiler from removing the work behind values
 * @...: one to four integers or pointers
 *
 * It adds no instruction, and the window waits for the values. Give them all to
 * one call at the body's end, as a later call reuses the registers::
 *
 *	tscbench_keep(param * param * param);
 */
#define tscbench_keep(...)                                             \
	__asm__ __volatile__(                                          \
		""                                                     \
		:                                                      \
		: __TSCBENCH_FIFTH(__VA_ARGS__, __TSCBENCH_KEEP4,      \
				   __TSCBENCH_KEEP3, __TSCBENCH_KEEP2, \
				   __TSCBENCH_KEEP1, )(__VA_ARGS__)    \
		: "memory")
#define __TSCBENCH_FIFTH(a, b, c, d, e, ...) e
#define __TSCBENCH_KEEP1(w) "a"(w)
#define __TSCBENCH_KEEP2(w, x) "a"(w), "S"(x)
#define __TSCBENCH_KEEP3(w, x, y) "a"(w), "S"(x), "c"(y)
#define __TSCBENCH_KEEP4(w, x, y, z) "a"(w), "S"(x), "c"(y), "d"(z)

/**
 * tscbench_alloc() - zeroed and touched memory, for a setup hook on any target
 * @size: in bytes
 *
 * Example::
 *
 *	*state = tscbench_alloc(4096);
 *	return *state ? 0 : -ENOMEM;
 *
 * Return: the memory, or NULL.
 */
static inline void *tscbench_alloc(size_t size)
{
#ifdef __KERNEL__
	if (size > INT_MAX)
		return NULL;
	return kvzalloc(size, GFP_KERNEL | __GFP_NOWARN | __GFP_RETRY_MAYFAIL);
#else
	void *memory;

	if (posix_memalign(&memory, 64, size))
		return NULL;
	return memset(memory, 0, size);
#endif
}

/**
 * tscbench_free() - release what tscbench_alloc() gave
 * @memory: the memory, or NULL
 *
 * It fits the hook as it is: ``.teardown = tscbench_free``.
 */
static inline void tscbench_free(void *memory)
{
#ifdef __KERNEL__
	kvfree(memory);
#else
	free(memory);
#endif
}

#ifdef __KERNEL__
/*
 * An outside module has no linker section of ours and may have its own
 * module_init. So a snippet is a hidden module parameter with these ops, which
 * the registry looks for in every module that loads.
 */
extern const struct kernel_param_ops tscbench_snippet_ops;
#define __TSCBENCH_REGISTER(snippet) \
	module_param_cb(snippet, &tscbench_snippet_ops, (void *)&snippet, 0)
#else
#define __TSCBENCH_REGISTER(snippet)                                \
	static const struct tscbench_snippet *const snippet##_entry \
		__attribute__((used, section("tscbench_snippets"))) = &snippet
#ifndef KBUILD_MODNAME
#define KBUILD_MODNAME "tscbench"
#endif
#endif

#define __TSCBENCH_BODY(body)                                       \
	static inline __attribute__((__always_inline__)) void body( \
		unsigned long param __attribute__((__unused__)),    \
		void *state __attribute__((__unused__)))

/* clang-format off */
#define __TSCBENCH_DEFINE(linkage, snippet, body, text, ...)                   \
	_Static_assert(sizeof(text) <= TSCBENCH_NAME_SIZE,                     \
		       "a snippet's name has at most 63 characters");          \
	__TSCBENCH_BODY(body);                                                 \
	TSCBENCH_FOR_EACH_METHOD(__TSCBENCH_DEFINE_WINDOWS, body)              \
	linkage const struct tscbench_snippet snippet = {                      \
		.version = TSCBENCH_SNIPPET_VERSION,                           \
		.name = text,                                                  \
		.module = KBUILD_MODNAME,                                      \
		.windows = {                                                   \
			TSCBENCH_FOR_EACH_METHOD(__TSCBENCH_NAME_WINDOWS, body)\
		},                                                             \
		__VA_ARGS__                                                    \
	}
/* clang-format on */

#endif
