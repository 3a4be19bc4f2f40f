/* SPDX-License-Identifier: GPL-2.0 */
/* Where a window keeps its values on x86-64. For fence.h. */
#ifndef TSCBENCH_FRAME64_H
#define TSCBENCH_FRAME64_H

/* clang-format off */
#define __TSCBENCH_WRITE_CR0 "mov %%cr0, %%rax; mov %%rax, %%cr0;"
#define __TSCBENCH_SAVE      "shl $32, %%rdx; lea (%%rax, %%rdx), %[tsc];"

/*
 * The anchor ends every body. It gives the empty twin real work, without which
 * every body reads 2 or 3 cycles high. And it consumes the body's results: a
 * fence alone does not wait out the last instruction's latency on Zen 3.
 *
 * It is a tree of sums, three deep, and takes the twin three cycles. So a result
 * at one of its eight leaves is timed exactly. Four more registers, two deep,
 * read 1 cycle low, and the last two 2 low. With a twelfth instruction Zen 3
 * needs a fourth cycle for the twin, and every body reads 1 lower.
 */
#define __TSCBENCH_ANCHOR                                                      \
	"add %%ecx, %%eax; add %%edx, %%esi; add %%r8d, %%edi; add %%r9d, %%ebx;" \
	"add %%eax, %%esi; add %%edi, %%ebx;"                                  \
	"add %%r11d, %%r10d; lea (%%r12, %%r13), %%ecx; cmp %%r14, %%rbp;"     \
	"cmp %%esi, %%ebx; cmp %%ecx, %%r10d;"

#define __TSCBENCH_KEEP1(w) "a"(w)
#define __TSCBENCH_KEEP2(w, x) "a"(w), "S"(x)
#define __TSCBENCH_KEEP3(w, x, y) "a"(w), "S"(x), "c"(y)
#define __TSCBENCH_KEEP4(w, x, y, z) "a"(w), "S"(x), "c"(y), "d"(z)

/*
 * param and state come out of the first statement, because a memory clobber
 * alone lets the compiler hoist arithmetic on them out of the window. The start
 * value waits in R15, which survives any call that the body makes. It is
 * a plain variable in between, as only those survive a body's own clobbers.
 */
#define __TSCBENCH_DEFINE_WINDOW(alignment, method, body, attributes)          \
	static __TSCBENCH_PLACED attributes                                    \
	unsigned long long body##_##method##_##alignment(unsigned long input,  \
							 void *state)          \
	{                                                                      \
		unsigned long long start, stop, ticks;                         \
		unsigned long param;                                           \
									       \
		{                                                              \
			register unsigned long long r15 __asm__("r15");        \
									       \
			__asm__ __volatile__(".nops 4 * " #alignment ";"       \
				__TSCBENCH_START_##method                      \
				: [tsc] "=&r"(r15), [param] "=&a"(param),      \
				  "+S"(state)                                  \
				: [input] "D"(input)                           \
				: "rbx", "rcx", "rdx", "cc", "memory");        \
			start = r15;                                           \
		}                                                              \
		body(param, state);                                            \
		{                                                              \
			register unsigned long long r15 __asm__("r15") = start;\
									       \
			__asm__ __volatile__(__TSCBENCH_ANCHOR                 \
				__TSCBENCH_STOP_##method                       \
				"mov %[tsc], %%rax; sub %%r15, %%rax"          \
				: [tsc] "=S"(stop), "=a"(ticks), "+r"(r15)     \
				:                                              \
				: "rbx", "rcx", "rdx", "rdi", "r10", "cc",     \
				  "memory");                                   \
			return ticks;                                          \
		}                                                              \
	}

/*
 * For batches: the body, count times. A window calls it, so one set of loops
 * serves every method. Each execution gets param afresh, so executions overlap.
 * The clobbers push the loop's values into registers that survive calls,
 * so that the twin's loop and prologue are the same and can be subtracted.
 */
#define __TSCBENCH_DEFINE_LOOP(alignment, method, body, attributes)            \
	static __TSCBENCH_PLACED attributes                                    \
	void body##_##method##_##alignment(unsigned long input, void *data,    \
					   unsigned long left)                 \
	{                                                                      \
		unsigned long param;                                           \
		void *state;                                                   \
									       \
		__asm__ __volatile__(".nops 4 * " #alignment                   \
			: "+r"(input), "+r"(data), "+r"(left)                  \
			:                                                      \
			: "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9",       \
			  "r10", "r11", "r14", "r15", "memory");               \
		do {                                                           \
			__asm__ __volatile__("mov %3, %0; mov %4, %1"          \
				: "=&a"(param), "=&S"(state), "+r"(left)       \
				: "r"(input), "r"(data)                        \
				: "rcx", "rdx", "rdi", "r8", "r9", "r10",      \
				  "r11", "memory");                            \
			body(param, state);                                    \
			__asm__ __volatile__("" : "+r"(left) : : "memory");    \
		} while (--left);                                              \
	}
/* clang-format on */

#endif
