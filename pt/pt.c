// SPDX-License-Identifier: GPL-2.0
/*
 * The Processor Trace backend.
 *
 * The values of each CPU's PT MSRs are cached, so a task that comes back to the same CPU costs a
 * single write to start. perf caches them too, and would trace into our freed pages. So its values
 * are written back when we leave a CPU.
 */
#include <linux/mm_types.h>
#include <linux/percpu.h>
#include <linux/slab.h>
#include <asm/io.h>

#include "core/base/compat.h"
#include "core/base/pmu_exclusion.h"
#include "core/hooks/cpu.h"
#include "core/percpu/log.h"
#include "core/percpu/unit.h"
#include "pt/caps.h"
#include "pt/guest.h"
#include "pt/output.h"
#include "pt/pt.h"
#include "pt/selftest.h"
#include "pt/settings.h"

#define RANGE_FILTERS	1ULL
#define RANGE_STOPS	2ULL
#define RANGE_SHIFT(n)	(RTIT_CTL_ADDR0_OFFSET + 4 * (n))

/* Under PTI the user's top table is the page after the kernel's. */
#define USER_TABLE	PAGE_SIZE

enum { OUTPUT_BASE, OUTPUT_MASK, CR3_MATCH, RANGE_BOUNDS };

#define NR_SLOTS	(RANGE_BOUNDS + 2 * DSTRACE_MAX_RANGES)

struct pt_cpu {
	unsigned long saved;		/* by slot: @perfs has the value that we found */
	unsigned long known;		/* by slot: @current_values is true */
	u64 perfs[NR_SLOTS];
	u64 current_values[NR_SLOTS];
	u64 stream;			/* whose packets it last made, if they may go on */
};

struct pt_tracer {
	struct pt_output output;
	u64 stream;
	int last_cpu;
	u64 status;			/* as the last stop found it */
	bool taken_away;
};

static DEFINE_PER_CPU(struct pt_cpu, pt_cpu);
static struct dstrace_pmu_exclusion perf_pt = { .pmu = "intel_pt" };

static u32 msr_of(unsigned int slot)
{
	static const u32 msrs[] = {
		[OUTPUT_BASE]	= MSR_IA32_RTIT_OUTPUT_BASE,
		[OUTPUT_MASK]	= MSR_IA32_RTIT_OUTPUT_MASK,
		[CR3_MATCH]	= MSR_IA32_RTIT_CR3_MATCH,
	};

	return slot < RANGE_BOUNDS ? msrs[slot] : MSR_IA32_RTIT_ADDR0_A + slot - RANGE_BOUNDS;
}

/* A core that came online late may lack the register. */
static int set_slot(struct pt_cpu *cpu, unsigned int slot, u64 value)
{
	if (test_bit(slot, &cpu->known) && cpu->current_values[slot] == value)
		return 0;
	if (!test_bit(slot, &cpu->saved) && rdmsrq_safe(msr_of(slot), &cpu->perfs[slot]))
		return -EBUSY;
	__set_bit(slot, &cpu->saved);
	if (wrmsrq_safe(msr_of(slot), value))
		return -EBUSY;
	__set_bit(slot, &cpu->known);
	cpu->current_values[slot] = value;
	return 0;
}

static void forget_values(struct pt_cpu *cpu)
{
	cpu->known = 0;
	cpu->stream = 0;
}

static void pt_leave_cpu(void *unused)
{
	struct pt_cpu *cpu = this_cpu_ptr(&pt_cpu);
	unsigned int slot;

	forget_values(cpu);
	/* perf takes a status that is left over for its own. */
	if (cpu->saved)
		wrmsrq_safe(MSR_IA32_RTIT_STATUS, 0);
	for_each_set_bit(slot, &cpu->saved, NR_SLOTS)
		wrmsrq_safe(msr_of(slot), cpu->perfs[slot]);
	cpu->saved = 0;
}

static int set_ranges(struct pt_cpu *cpu, struct dstrace_tracer *tracer, u64 *control)
{
	unsigned int i;

	for (i = 0; i < tracer->config.range_count; i++) {
		const struct dstrace_range *range = &tracer->config.ranges[i];
		u64 first = dstrace_range_address(tracer, i);

		/* Until its file is mapped, a range stops nothing and lets nothing through. */
		if (!first && range->stop)
			continue;
		if (set_slot(cpu, RANGE_BOUNDS + 2 * i, first) ||
		    set_slot(cpu, RANGE_BOUNDS + 2 * i + 1, first ? first + range->size - 1 : 0))
			return -EBUSY;
		*control |= (range->stop ? RANGE_STOPS : RANGE_FILTERS) << RANGE_SHIFT(i);
	}
	return 0;
}

static u64 control_for(const struct dstrace_config *config)
{
	/* Broadwell faults without BranchEn (BDM106); single-range output has errata. */
	return RTIT_CTL_TOPA | RTIT_CTL_BRANCH_EN | config->pt_options |
	       (config->user ? RTIT_CTL_USR : 0) | (config->kernel ? RTIT_CTL_OS : 0) |
	       (config->only_mm ? RTIT_CTL_CR3EN : 0);
}

/*
 * Packets are compressed against the CPU's last address and calls. Unless those
 * are this task's own, a byte count of 0 makes the CPU start afresh with a PSB.
 * A CPU's trace is cut up by task, so each of its runs starts so.
 */
static bool goes_on_here(const struct pt_cpu *cpu, const struct dstrace_tracer *tracer)
{
	const struct pt_tracer *pt = tracer->backend_data;

	return tracer->config.task && cpu->stream == pt->stream &&
	       pt->last_cpu == smp_processor_id();
}

static int pt_start(struct dstrace_tracer *tracer)
{
	struct pt_cpu *cpu = this_cpu_ptr(&pt_cpu);
	struct pt_tracer *pt = tracer->backend_data;
	u64 control = control_for(&tracer->config);
	u64 cr3 = tracer->status.cr3_match;
	struct topa_pointers pointers;
	int err;

	if (pt_is_off_under_vmx())
		return -EBUSY;
	if (dstrace_cpus_may_reset())
		forget_values(cpu);

	err = pt_output_begin(&pt->output, &pointers) ?:
	      set_slot(cpu, OUTPUT_BASE, pointers.base) ?:
	      set_slot(cpu, OUTPUT_MASK, pointers.mask) ?:
	      (cr3 ? set_slot(cpu, CR3_MATCH, cr3) : 0) ?:
	      set_ranges(cpu, tracer, &control);
	if (err)
		return err;
	if (xchg(&tracer->resync, false) || !goes_on_here(cpu, tracer))
		wrmsrq(MSR_IA32_RTIT_STATUS, 0);

	tracer->status.control = control;
	pt->last_cpu = smp_processor_id();
	cpu->stream = pt->stream;
	return wrmsrq_safe(MSR_IA32_RTIT_CTL, control | RTIT_CTL_TRACEEN) ? -EBUSY : 0;
}

static void pt_stop(struct dstrace_tracer *tracer)
{
	struct pt_cpu *cpu = this_cpu_ptr(&pt_cpu);
	struct pt_tracer *pt = tracer->backend_data;

	pt->taken_away = wrmsrq_safe(MSR_IA32_RTIT_CTL, tracer->status.control);
	/* The write flushes the packets; this orders them before the sink's new head. */
	wmb();

	rdmsrq(MSR_IA32_RTIT_STATUS, pt->status);
	rdmsrq(MSR_IA32_RTIT_OUTPUT_MASK, cpu->current_values[OUTPUT_MASK]);
	if (topa_table_count(&pt->output.topa) > 1 || dstrace_cpus_may_reset())
		rdmsrq(MSR_IA32_RTIT_OUTPUT_BASE, cpu->current_values[OUTPUT_BASE]);
}

/* Whether a run that came to its STOP entry could have gone on, had we heard of it in time. */
static bool interrupt_was_late(const struct dstrace_tracer *tracer)
{
	const struct pt_tracer *pt = tracer->backend_data;
	struct dstrace_sink *sink = tracer->sink;

	return sink->ops->room(sink) && (pt->output.by_chunk || sink->area.circular);
}

static bool pt_drain(struct dstrace_tracer *tracer)
{
	struct pt_cpu *cpu = this_cpu_ptr(&pt_cpu);
	struct pt_tracer *pt = tracer->backend_data;
	struct topa_pointers pointers = {
		cpu->current_values[OUTPUT_BASE], cpu->current_values[OUTPUT_MASK]
	};
	bool stopped = pt->status & RTIT_STATUS_STOPPED;
	struct pt_run run = pt_output_end(&pt->output, pointers, stopped);
	bool goes_on = false;

	if (pt->status & RTIT_STATUS_ERROR) {
		tracer->status.flags |= DSTRACE_STATUS_ERROR;
		dstrace_halt(tracer, DSTRACE_GAP_ERROR);
	} else if (run.foreign || pt->taken_away) {
		dstrace_block(tracer, -EBUSY);
	} else if (run.full) {
		tracer->status.flags |= DSTRACE_STATUS_STOPPED;
		dstrace_block(tracer, interrupt_was_late(tracer) ? -EOVERFLOW : -ENOSPC);
	} else if (stopped) {
		tracer->status.flags |= DSTRACE_STATUS_STOPPED;
		dstrace_halt(tracer, DSTRACE_GAP_STOPPED);
	} else {
		goes_on = true;
	}

	/* A task can still run on a CPU that is going offline, after its leave_cpu op. */
	if (!cpu_active(smp_processor_id()))
		pt_leave_cpu(NULL);
	else if (!goes_on)
		forget_values(cpu);
	return run.interrupted;
}

static int pt_prepare(struct dstrace_tracer *tracer, struct dstrace_refusal *why)
{
	static u64 streams;
	bool single_entry = !dstrace_pt_cap(&pt_caps, DSTRACE_PT_CAP_TOPA_MULTIPLE_ENTRIES);
	const struct dstrace_area *area = &tracer->sink->area;
	struct dstrace_ioc_status *status = &tracer->status;
	struct mm_struct *mm = tracer->config.only_mm;
	struct pt_tracer *pt = kzalloc(sizeof(*pt), GFP_KERNEL_ACCOUNT);

	if (!pt || pt_output_init(&pt->output, tracer->sink, single_entry)) {
		kfree(pt);
		return dstrace_refuse(why, -ENOMEM, "the kernel is out of memory");
	}
	pt->stream = ++streams;
	status->control = control_for(&tracer->config);
	if (mm)
		status->cr3_match = virt_to_phys(mm->pgd);
	if (mm && boot_cpu_has(X86_FEATURE_PTI) && tracer->config.user)
		status->cr3_match |= USER_TABLE;
	status->chunk_order = area->chunk_order;
	status->chunk_count = area->size >> (PAGE_SHIFT + area->chunk_order);
	status->table_count = topa_table_count(&pt->output.topa);
	tracer->backend_data = pt;
	return 0;
}

static void pt_unprepare(struct dstrace_tracer *tracer)
{
	struct pt_tracer *pt = tracer->backend_data;

	pt_output_destroy(&pt->output);
	kfree(pt);
}

static const char *pt_detect(struct dstrace_backend *backend)
{
	const struct dstrace_generation *generation = dstrace_abilities.generation;

	backend->record_size = 1;
	backend->exclusive = generation && generation->pt_excludes_bts;
	if (dstrace_abilities.no_pt)
		return dstrace_abilities.no_pt;
	pt_read_caps();
	backend->sysfs = pt_caps_group();
	return dstrace_pt_cap(&pt_caps, DSTRACE_PT_CAP_TOPA_OUTPUT) ? NULL :
	       "its Processor Trace cannot write to memory through ToPA tables";
}

static int pt_check(const struct dstrace_config *config, struct dstrace_refusal *why)
{
	if (config->only_mm && config->user && config->kernel && boot_cpu_has(X86_FEATURE_PTI))
		return dstrace_refuse(why, -EINVAL,
				      "under PTI a process has two page tables, and the CR3 filter can match only one: trace either user mode or the kernel, or boot with nopti");
	return pt_check_settings(&pt_caps, config, why);
}

static void find_obstacle(void *obstacle)
{
	u64 control = 0;

	if (pt_is_off_under_vmx())
		WRITE_ONCE(*(const char **)obstacle,
			   "this CPU cannot use PT while KVM has VMX on; unload kvm_intel, or use BTS");
	else if (rdmsrq_safe(MSR_IA32_RTIT_CTL, &control) || (control & RTIT_CTL_TRACEEN))
		WRITE_ONCE(*(const char **)obstacle,
			   "PT is in use by firmware, a hardware debugger or another driver");
}

static int pt_claim(struct dstrace_refusal *why)
{
	const char *obstacle = NULL;
	int err = dstrace_exclude_pmu(&perf_pt, why);

	/* Where perf has no such PMU, it cannot get in our way. */
	if (err && err != -ENOENT)
		return err;
	pt_read_caps();
	on_each_cpu(find_obstacle, &obstacle, 1);
	err = obstacle ? dstrace_refuse(why, -EBUSY, "%s", obstacle) : pt_guest_hooks_get(why);
	if (err)
		dstrace_admit_pmu(&perf_pt);
	return err;
}

static void pt_free(void)
{
	pt_guest_hooks_put();
	/* For a CPU that goes offline meanwhile, the core calls pt_leave_cpu(). */
	on_each_cpu(pt_leave_cpu, NULL, 1);
	dstrace_admit_pmu(&perf_pt);
}

struct dstrace_backend dstrace_pt_backend __ro_after_init = {
	DSTRACE_BACKEND("PT", &pt_selftest, pt_detect, pt_check, pt_claim, pt_free,
			pt_start, pt_stop, pt_drain),
	.in_place	= true,
	.prepare	= pt_prepare,
	.unprepare	= pt_unprepare,
	.check_attach	= pt_check_attach,
	.get_info	= pt_get_info,
	.leave_cpu	= pt_leave_cpu,
};
