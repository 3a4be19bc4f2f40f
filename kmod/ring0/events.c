// SPDX-License-Identifier: GPL-2.0
/* What disturbs a measurement, by the kernel's own counters. */
#include <asm/msr.h>
#include <linux/kernel_stat.h>
#include <linux/kprobes.h>

#include "engine/ring.h"

u32 tsb_interrupts(unsigned int cpu)
{
	u32 total = kstat_cpu_irqs_sum(cpu);
#if TSB_SEES_INTERRUPTS
	const irq_cpustat_t *counts = &per_cpu(irq_stat, cpu);

	total += counts->x86_platform_ipis + counts->apic_irq_work_irqs;
#ifdef CONFIG_X86_LOCAL_APIC
	total += counts->apic_timer_irqs;
#endif
#ifdef CONFIG_SMP
	total += counts->irq_resched_count + counts->irq_call_count;
#endif
#ifdef CONFIG_X86_HV_CALLBACK_VECTOR
	total += counts->irq_hv_callback_count;
#endif
#if IS_ENABLED(CONFIG_HYPERV)
	total += counts->hyperv_stimer0_count;
#endif
#endif
	return total;
}
/* A probe's handlers call this function, so it must not be probed itself. */
NOKPROBE_SYMBOL(tsb_interrupts);

void tsb_read_events(unsigned int cpu, u64 report[TSCBENCH_R_END])
{
	u32 registers[8] = { [1] = MSR_SMI_COUNT };

#if TSB_SEES_INTERRUPTS
	report[TSCBENCH_R_INTERRUPTS] = tsb_interrupts(cpu);
	report[TSCBENCH_R_NMIS] = per_cpu(irq_stat, cpu).__nmi_count;
#endif
	/* Only Intel counts SMIs, and a guest would not see its host's. */
	if (boot_cpu_data.x86_vendor == X86_VENDOR_INTEL &&
	    !boot_cpu_has(X86_FEATURE_HYPERVISOR) &&
	    !rdmsr_safe_regs(registers))
		report[TSCBENCH_R_SMIS] = registers[0];
	report[TSCBENCH_R_CONTEXT_SWITCHES] = current->nvcsw + current->nivcsw;
	report[TSCBENCH_R_MIGRATIONS] = current->se.nr_migrations;
}
