/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The timed window: two fenced TSC reads with a body inlined between them.
 *
 * Everything but the body is inside two asm statements with fixed registers,
 * so the compiler cannot make one window differ from another.
 */
#ifndef TSCBENCH_FENCE_H
#define TSCBENCH_FENCE_H

#ifndef __x86_64__
#error "tscbench runs on x86-64 only"
#endif

/* In order of preference. A method is one row here and two macros below. */
/* clang-format off */
#define TSCBENCH_FOR_EACH_METHOD(apply, arg) \
	apply(lfence, arg)                   \
	apply(serialize, arg)                \
	apply(mfence, arg)                   \
	apply(rdtscp, arg)                   \
	apply(cr0, arg)                      \
	apply(cpuid, arg)

#define __TSCBENCH_CPUID     "xor %%eax, %%eax; cpuid;"
#define __TSCBENCH_SERIALIZE ".byte 0x0f, 0x01, 0xe8;"
#define __TSCBENCH_WRITE_CR0 "mov %%cr0, %%rax; mov %%rax, %%cr0;"
#define __TSCBENCH_SAVE      "shl $32, %%rdx; lea (%%rax, %%rdx), %[tsc];"
#define __TSCBENCH_READ      "rdtsc;" __TSCBENCH_SAVE
#define __TSCBENCH_OPEN      __TSCBENCH_READ "mov %[input], %[param];"

/*
 * Our own methods fence both sides of each read, so that neither the body nor
 * the sampler's loop overlaps one. Paoloni's three are as he printed them.
 */
#define __TSCBENCH_START_lfence    "lfence;" __TSCBENCH_OPEN "lfence;"
#define __TSCBENCH_STOP_lfence     "lfence; rdtsc; lfence;" __TSCBENCH_SAVE
#define __TSCBENCH_START_serialize __TSCBENCH_SERIALIZE __TSCBENCH_OPEN "lfence;"
#define __TSCBENCH_STOP_serialize  __TSCBENCH_SERIALIZE "rdtsc; lfence;" __TSCBENCH_SAVE
#define __TSCBENCH_START_mfence    "mfence;" __TSCBENCH_START_lfence
#define __TSCBENCH_STOP_mfence     "mfence;" __TSCBENCH_STOP_lfence
#define __TSCBENCH_START_rdtscp    __TSCBENCH_CPUID __TSCBENCH_OPEN
#define __TSCBENCH_STOP_rdtscp     "rdtscp;" __TSCBENCH_SAVE __TSCBENCH_CPUID
#define __TSCBENCH_START_cr0       __TSCBENCH_CPUID __TSCBENCH_OPEN
#define __TSCBENCH_STOP_cr0        __TSCBENCH_WRITE_CR0 __TSCBENCH_READ
#define __TSCBENCH_START_cpuid     __TSCBENCH_CPUID __TSCBENCH_OPEN
#define __TSCBENCH_STOP_cpuid      __TSCBENCH_CPUID __TSCBENCH_READ

/*
 * The anchor ends every body. It gives the empty twin real work, without which
 * every body reads 2 or 3 cycles high. And it consumes the body's results: a
 * fence alone does not wait out the last instruction's latency on Zen 3.
 *
 * The two moves depend on each other, and set its length; 16 bits wide, they
 * merge with the old value and cannot be renamed away. So a result in RAX or
 * RSI, where param and state are, is timed exactly. The comparisons fit in
 * their shadow, and a result in those registers reads 1 cycle low. With a
 * fourth comparison Zen 3 needs a third cycle, and every body reads 1 lower.
 */
#define __TSCBENCH_ANCHOR                                          \
	"mov %%si, %%ax; mov %%di, %%ax; cmp %%ecx, %%edx;"        \
	"cmp %%r8, %%r9; cmp %%r10, %%rbx;"

/* Each window exists at 16 places in a cache line, 4 bytes apart. */
#define TSCBENCH_ALIGNMENTS 16
#define __TSCBENCH_FOR_EACH_ALIGNMENT(apply, method, body)                     \
	apply(method, body, 0)  apply(method, body, 1)  apply(method, body, 2) \
	apply(method, body, 3)  apply(method, body, 4)  apply(method, body, 5) \
	apply(method, body, 6)  apply(method, body, 7)  apply(method, body, 8) \
	apply(method, body, 9)  apply(method, body, 10) apply(method, body, 11)\
	apply(method, body, 12) apply(method, body, 13) apply(method, body, 14)\
	apply(method, body, 15)

/*
 * param and state come out of the first statement, because a memory clobber
 * alone lets the compiler hoist arithmetic on them out of the window. The start
 * value waits in R15, which survives any call that the body makes.
 */
#define __TSCBENCH_DEFINE_WINDOW(method, body, alignment)                      \
	static __attribute__((__noinline__, __aligned__(64),                   \
			      __no_instrument_function__))                     \
	unsigned long long body##_##method##_##alignment(unsigned long input,  \
							 void *state)          \
	{                                                                      \
		register unsigned long long start __asm__("r15");              \
		unsigned long long stop;                                       \
		unsigned long param;                                           \
									       \
		__asm__ __volatile__(".nops 4 * " #alignment ";"               \
				     __TSCBENCH_START_##method                 \
				     : [tsc] "=&r"(start),                     \
				       [param] "=&a"(param), "+S"(state)       \
				     : [input] "D"(input)                      \
				     : "rbx", "rcx", "rdx", "cc", "memory");   \
		body(param, state);                                            \
		__asm__ __volatile__(__TSCBENCH_ANCHOR                         \
				     __TSCBENCH_STOP_##method                  \
				     : [tsc] "=S"(stop), "+r"(start)           \
				     :                                         \
				     : "rax", "rbx", "rcx", "rdx", "cc",       \
				       "memory");                              \
		return stop - start;                                           \
	}
/* clang-format on */

#define __TSCBENCH_DEFINE_WINDOWS(method, body) \
	__TSCBENCH_FOR_EACH_ALIGNMENT(__TSCBENCH_DEFINE_WINDOW, method, body)
#define __TSCBENCH_NAME_WINDOW(method, body, alignment) \
	body##_##method##_##alignment,
#define __TSCBENCH_NAME_WINDOWS(method, body) \
	{ __TSCBENCH_FOR_EACH_ALIGNMENT(__TSCBENCH_NAME_WINDOW, method, body) },

/* Runs the body once and returns the gross ticks, modulo 2^64. */
typedef unsigned long long (*tscbench_window)(unsigned long param, void *state);

#endif
