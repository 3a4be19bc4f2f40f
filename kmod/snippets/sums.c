// SPDX-License-Identifier: GPL-2.0
/* The kernel's checksums and hashes, by size. */
#include <linux/crc32.h>
#include <linux/jhash.h>
#include <linux/siphash.h>
#include <net/checksum.h>

#include "portable/buffer.h"

TSCBENCH(sum_inet, .description = "csum_partial of param bytes", BY_SIZE)
{
	tscbench_keep(csum_partial(state, param, 0));
}

/* If crc32 were a module, tscbench could not be loaded without it. */
#if IS_BUILTIN(CONFIG_CRC32)
TSCBENCH(sum_crc32, .description = "crc32_le of param bytes", BY_SIZE)
{
	tscbench_keep(crc32_le(~0u, state, param));
}
#endif

/*
 * jhash is called out of line, as it mostly is in the kernel. Inlined, it would
 * be copied into over a hundred windows.
 */
static noinline u32 call_jhash(const void *key, u32 length)
{
	return jhash(key, length, 0);
}

TSCBENCH(hash_jhash, .description = "jhash of param bytes", BY_SIZE)
{
	tscbench_keep(call_jhash(state, param));
}

TSCBENCH(hash_siphash, .description = "siphash of param bytes", BY_SIZE)
{
	static const siphash_key_t key = { { 1, 2 } };

	tscbench_keep(siphash(state, param, &key));
}
