// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>

#include "sandbox.h"

#define NEW_PAGE                                                              \
	mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, \
	     -1, 0)

SANDBOX_HOOK(map, box->page = (void *)MUST(NEW_PAGE))
SANDBOX_HOOK(unmap_result, munmap((void *)box->result, PAGE))
SANDBOX_HOOK(lock, MUST(mlock(box->page, PAGE)))
SANDBOX_HOOK(unlock, munlock(box->page, PAGE))
SANDBOX_HOOK(find_break, box->page = sbrk(0))
SANDBOX_HOOK(restore_break, MUST(brk(box->page)))
SANDBOX_HOOK(discard, MUST(madvise(box->page, PAGE, MADV_DONTNEED)))

SYSCALL(mmap, NEW_PAGE, .after_sample = unmap_result)
SYSCALL(munmap, munmap(box->page, PAGE), .before_sample = map)
SYSCALL(mlock, mlock(box->page, PAGE), .after_sample = unlock)
SYSCALL(munlock, munlock(box->page, PAGE), .before_sample = lock)
SYSCALL(brk, brk((char *)box->page + PAGE), .before_sample = find_break,
	.after_sample = restore_break)

TSCBENCH(fault_minor, .description = "the first write to an anonymous page",
	 .setup = sandbox_open, .teardown = sandbox_close,
	 .before_sample = discard)
{
	*(volatile char *)((struct sandbox *)state)->page = 1;
}
