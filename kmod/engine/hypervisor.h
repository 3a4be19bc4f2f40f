/* SPDX-License-Identifier: GPL-2.0 */
/* Identifies the hypervisor or emulator, if any, through CPUID. */
#ifndef TSB_HYPERVISOR_H
#define TSB_HYPERVISOR_H

#include "ring.h"

#define TSB_HYPERVISOR_SIZE 13

/* Fills the buffer with the hypervisor's signature; empty on bare metal. */
static inline void tsb_hypervisor(char signature[TSB_HYPERVISOR_SIZE])
{
	u32 leaf = 1, words[3] = { 0 };

	memset(signature, 0, TSB_HYPERVISOR_SIZE);
	__asm__("cpuid" : "+a"(leaf), "+c"(words[1]) : : "ebx", "edx");
	if (!(words[1] >> 31))
		return;
	leaf = 0x40000000;
	__asm__ __volatile__("cpuid"
			     : "+a"(leaf), "=b"(words[0]), "=c"(words[1]),
			       "=d"(words[2]));
	memcpy(signature, words, sizeof(words));
}

static inline bool tsb_is_emulated(void)
{
	char signature[TSB_HYPERVISOR_SIZE];

	tsb_hypervisor(signature);
	return !strcmp(signature, "TCGTCGTCGTCG");
}

#endif
