/* SPDX-License-Identifier: GPL-2.0 */
/* The bodies of five built-in snippets, for other timers. They see param and state. */
#ifndef WORK_H
#define WORK_H

#include <string.h>
#include <unistd.h>

#define COPIED_BYTES 4096

static volatile int target;

/* clang-format off */
#define CHAIN(instruction, links) \
	__asm__ __volatile__(".rept " #links ";" #instruction " %0, %0; .endr" : "+r"(param) : : "cc")

/* Name, param and body. */
#define FOR_EACH_WORK(apply)                                                      \
	apply(chain_add_16, 0, CHAIN(add, 16))                                    \
	apply(chain_crc32_30, 0, CHAIN(crc32, 30))                                \
	apply(stores, 100, for (unsigned long j = 0; j < param; j++) target = 1)  \
	apply(mem_copy, COPIED_BYTES, memcpy((char *)state + param, state, param)) \
	apply(sys_getpid, 0, *(long *)state = getpid())
/* clang-format on */

/* A fresh input each time, which the compiler cannot see through. */
#define EXECUTE(input, body)                                         \
	do {                                                         \
		static char buffers[2 * COPIED_BYTES]                \
			__attribute__((aligned(64)));                \
		unsigned long param = input;                         \
		void *state = buffers;                               \
                                                                     \
		__asm__ __volatile__("" : "+r"(param), "+r"(state)); \
		body;                                                \
		__asm__ __volatile__("" : : : "memory");             \
	} while (0)

#endif
