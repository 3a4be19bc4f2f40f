// SPDX-License-Identifier: GPL-2.0
#include "controls.h"

#define CONTROL(id, length)                                                 \
	__TSCBENCH_DEFINE(id, id##_body, #id, , .param_default = (length)); \
	__TSCBENCH_BODY(id##_body, )

#define REPEAT(instruction, length)                             \
	__asm__ __volatile__(".rept %c1;" instruction "; .endr" \
			     : "+a"(param)                      \
			     : "i"(length)                      \
			     : "cc")

CONTROL(twin, 0)
{
}

CONTROL(reference_short, TSB_SHORT_LINKS)
{
	REPEAT("imul %0, %0", TSB_SHORT_LINKS);
}

CONTROL(reference_long, TSB_LONG_LINKS)
{
	REPEAT("imul %0, %0", TSB_LONG_LINKS);
}

/* It adds registers, as recent Intel cores fold away adds of constants. */
CONTROL(reference_add, TSB_ADD_LINKS)
{
	REPEAT("add %0, %0", TSB_ADD_LINKS);
}

/* NOPs are limited by the core's front end, which a busy SMT sibling shares. */
CONTROL(canary, TSB_CANARY_NOPS)
{
	REPEAT("nop", TSB_CANARY_NOPS);
}

CONTROL(delay, 0)
{
	__asm__ __volatile__("shr %0; jnc 1f; nop; 1: dec %0; jns 1b"
			     : "+a"(param)
			     :
			     : "cc");
}

CONTROL(batch_caller, 0)
{
	const struct tsb_batch *batch = state;

	batch->unrolled(param, batch->state, batch->turns);
	if (batch->rest)
		batch->single(param, batch->state, batch->rest);
}

const struct tscbench_snippet *const tsb_controls[TSCBENCH_ROLE_END] = {
	[TSCBENCH_ROLE_TWIN] = &twin,
	[TSCBENCH_ROLE_REFERENCE_SHORT] = &reference_short,
	[TSCBENCH_ROLE_REFERENCE_LONG] = &reference_long,
	[TSCBENCH_ROLE_REFERENCE_ADD] = &reference_add,
	[TSCBENCH_ROLE_CANARY] = &canary,
};

const struct tscbench_snippet *const tsb_delay = &delay;
const struct tscbench_snippet *const tsb_batch_caller = &batch_caller;
