// SPDX-License-Identifier: GPL-2.0
/* Draws random numbers in a body, while an interrupt draws its own. */
#include <linux/irq_work.h>
#include <tscbench/snippet.h>

static unsigned long long digest;
static unsigned long intrusions;
module_param(digest, ullong, 0644);
module_param(intrusions, ulong, 0644);

static void intrude(struct irq_work *work)
{
	tscbench_random();
	intrusions++;
}

static struct irq_work intruder = IRQ_WORK_INIT_HARD(intrude);

static unsigned int drawn;

static int start_afresh(unsigned long param, void **state)
{
	drawn = 0;
	digest = 0;
	return 0;
}

/* The digest is of the first 20 numbers. With param=1 an interrupt draws between them. */
TSCBENCH(draw, .setup = start_afresh, .needs = TSCBENCH_NEEDS_IRQS)
{
	if (drawn++ < 20)
		digest = digest * 31 + tscbench_random();
	if (param && irq_work_queue(&intruder))
		while (irq_work_is_busy(&intruder))
			cpu_relax();
}
