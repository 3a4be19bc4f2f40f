// SPDX-License-Identifier: GPL-2.0
#include <linux/cpumask.h>
#include <linux/smp.h>
#include <tscbench/snippet.h>

static DEFINE_PER_CPU(unsigned int, other_cpu);

static int choose_other_cpu(unsigned long param, void **state)
{
	unsigned int *other = raw_cpu_ptr(&other_cpu);

	*other = cpumask_any_but(cpu_online_mask, raw_smp_processor_id());
	*state = other;
	return *other < nr_cpu_ids ? 0 : -EOPNOTSUPP;
}

static bool other_cpu_is_online(unsigned long param, void *state)
{
	return cpu_online(*(unsigned int *)state);
}

static void nothing(void *unused)
{
}

TSCBENCH(ipi_round_trip,
	 .description =
		 "smp_call_function_single to the first other CPU, and the wait",
	 .needs = TSCBENCH_NEEDS_IRQS | TSCBENCH_NEEDS_NO_SOFTIRQ |
		  TSCBENCH_NEEDS_SECOND_CPU,
	 .setup = choose_other_cpu, .check = other_cpu_is_online)
{
	smp_call_function_single(*(unsigned int *)state, nothing, NULL, 1);
}
