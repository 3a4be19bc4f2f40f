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
#define TSCBENCH_FOR_EACH_METHOD(apply, ...) \
	apply(lfence, __VA_ARGS__)           \
	apply(serialize, __VA_ARGS__)        \
	apply(mfence, __VA_ARGS__)           \
	apply(rdtscp, __VA_ARGS__)           \
	apply(cr0, __VA_ARGS__)              \
	apply(cpuid, __VA_ARGS__)

/* Windows are compiled for the methods, and for two stand-ins that need no RDTSCP. */
#define TSCBENCH_FOR_EACH_FENCE(apply, ...)          \
	TSCBENCH_FOR_EACH_METHOD(apply, __VA_ARGS__) \
	apply(lfence_rdtsc, __VA_ARGS__)             \
	apply(mfence_rdtsc, __VA_ARGS__)

#define __TSCBENCH_CPUID     "xor %%eax, %%eax; cpuid;"
#define __TSCBENCH_SERIALIZE ".byte 0x0f, 0x01, 0xe8;"
#define __TSCBENCH_WRITE_CR0 "mov %%cr0, %%rax; mov %%rax, %%cr0;"
#define __TSCBENCH_SAVE      "shl $32, %%rdx; lea (%%rax, %%rdx), %[tsc];"
#define __TSCBENCH_READ      "rdtsc;" __TSCBENCH_SAVE
#define __TSCBENCH_OPEN      __TSCBENCH_READ "mov %[input], %[param];"

/*
 * Our own methods fence both sides of each read, so that neither the body nor
 * the sampler's loop overlaps one. They stop with RDTSCP: on Zen 3 a closing
 * RDTSC takes 8 cycles more or less by what ran before the ensemble, and the
 * twin does not cancel that. MFENCE would begin under the body and hide 4 cycles
 * of it, so an LFENCE comes first. Paoloni's three are as he printed them.
 */
#define __TSCBENCH_START_lfence    "lfence;" __TSCBENCH_OPEN "lfence;"
#define __TSCBENCH_STOP_lfence     "rdtscp; lfence;" __TSCBENCH_SAVE
#define __TSCBENCH_START_serialize __TSCBENCH_SERIALIZE __TSCBENCH_OPEN "lfence;"
#define __TSCBENCH_STOP_serialize  "lfence;" __TSCBENCH_SERIALIZE "rdtsc; lfence;" __TSCBENCH_SAVE
#define __TSCBENCH_START_mfence    "mfence;" __TSCBENCH_START_lfence
#define __TSCBENCH_STOP_mfence     "lfence; mfence;" __TSCBENCH_STOP_lfence
#define __TSCBENCH_START_rdtscp    __TSCBENCH_CPUID __TSCBENCH_OPEN
#define __TSCBENCH_STOP_rdtscp     "rdtscp;" __TSCBENCH_SAVE __TSCBENCH_CPUID
#define __TSCBENCH_START_cr0       __TSCBENCH_CPUID __TSCBENCH_OPEN
#define __TSCBENCH_STOP_cr0        __TSCBENCH_WRITE_CR0 __TSCBENCH_READ
#define __TSCBENCH_START_cpuid     __TSCBENCH_CPUID __TSCBENCH_OPEN
#define __TSCBENCH_STOP_cpuid      __TSCBENCH_CPUID __TSCBENCH_READ

#define __TSCBENCH_START_lfence_rdtsc __TSCBENCH_START_lfence
#define __TSCBENCH_STOP_lfence_rdtsc  "lfence; rdtsc; lfence;" __TSCBENCH_SAVE
#define __TSCBENCH_START_mfence_rdtsc __TSCBENCH_START_mfence
#define __TSCBENCH_STOP_mfence_rdtsc  "lfence; mfence;" __TSCBENCH_STOP_lfence_rdtsc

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
#define __TSCBENCH_FOR_EACH_ALIGNMENT(apply, ...)                              \
	apply(0, __VA_ARGS__)  apply(1, __VA_ARGS__)  apply(2, __VA_ARGS__)    \
	apply(3, __VA_ARGS__)  apply(4, __VA_ARGS__)  apply(5, __VA_ARGS__)    \
	apply(6, __VA_ARGS__)  apply(7, __VA_ARGS__)  apply(8, __VA_ARGS__)    \
	apply(9, __VA_ARGS__)  apply(10, __VA_ARGS__) apply(11, __VA_ARGS__)   \
	apply(12, __VA_ARGS__) apply(13, __VA_ARGS__) apply(14, __VA_ARGS__)   \
	apply(15, __VA_ARGS__)

#define __TSCBENCH_PLACED \
	__attribute__((__noinline__, __aligned__(64), __no_instrument_function__))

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
		unsigned long long start, stop;                                \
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
				: [tsc] "=S"(stop), "+r"(r15)                  \
				:                                              \
				: "rax", "rbx", "rcx", "rdx", "cc", "memory"); \
			return stop - r15;                                     \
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

#define __TSCBENCH_DEFINE_WINDOWS(...) \
	__TSCBENCH_FOR_EACH_ALIGNMENT(__TSCBENCH_DEFINE_WINDOW, __VA_ARGS__)
#define __TSCBENCH_NAME(alignment, method, body) body##_##method##_##alignment,
#define __TSCBENCH_NAMES(...) \
	{ __TSCBENCH_FOR_EACH_ALIGNMENT(__TSCBENCH_NAME, __VA_ARGS__) },

/* Runs the body once and returns the gross ticks, modulo 2^64. */
typedef unsigned long long (*tscbench_window)(unsigned long param, void *state);
typedef void (*tscbench_loop)(unsigned long param, void *state,
			      unsigned long count);

#endif
