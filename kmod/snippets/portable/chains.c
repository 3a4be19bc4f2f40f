// SPDX-License-Identifier: GPL-2.0
/* Chains of dependent instructions, whose cost is known beforehand. */
#include <tscbench/snippet.h>

#ifdef __KERNEL__
#include <asm/cpufeature.h>
#define has_crc32() boot_cpu_has(X86_FEATURE_XMM4_2)
#else
#define has_crc32() __builtin_cpu_supports("sse4.2")
#endif

static int require_crc32(unsigned long param, void **state)
{
	(void)param;
	(void)state;
	return has_crc32() ? 0 : -EOPNOTSUPP;
}

#define CHAIN(instruction, links, ...)                                \
	TSCBENCH(chain_##instruction##_##links,                       \
		 .description = #links " dependent " #instruction,    \
		 __VA_ARGS__)                                         \
	{                                                             \
		__asm__ __volatile__(".rept " #links ";" #instruction \
				     " %0, %0; .endr"                 \
				     : "+r"(param)                    \
				     :                                \
				     : "cc");                         \
	}

CHAIN(add, 1, )
CHAIN(add, 16, )
CHAIN(add, 17, )
CHAIN(imul, 16, )
CHAIN(crc32, 8, .setup = require_crc32)
CHAIN(crc32, 30, .setup = require_crc32)
