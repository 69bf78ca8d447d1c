// SPDX-License-Identifier: GPL-2.0
/*
 * The Branch Trace Store backend.
 *
 * The hardware writes into the buffer in the CPU entry area, and each stop
 * copies that to the sink. It runs without wrapping, with an interrupt at a
 * threshold, so a buffer that has filled is a known loss. Each start programs
 * everything and each stop puts the old fields back: nothing depends on what
 * the CPU keeps across a switch, a suspend or perf's own use.
 */
#include <linux/cpuhotplug.h>
#include <linux/percpu.h>
#include <linux/uaccess.h>

#include "bts/bts.h"
#include "bts/debugctl.h"
#include "bts/guest.h"
#include "bts/meltdown.h"
#include "bts/perf_sharing.h"
#include "bts/records.h"
#include "bts/selftest.h"
#include "core/base/compat.h"
#include "core/percpu/interrupt.h"
#include "core/percpu/log.h"
#include "core/percpu/tracepoints.h"
#include "core/percpu/unit.h"
#include "ds/area.h"

#define RECORD_SIZE	sizeof(struct dstrace_bts_record)
#define CAPACITY	rounddown(BTS_BUFFER_SIZE, RECORD_SIZE)

/* How late the interrupt may be; the same allowance as perf's. */
#define SKID		(170 * RECORD_SIZE)

/*
 * In a trace of the kernel, the return from each interrupt is traced too. With a smaller batch that
 * could raise the next interrupt before any other code had run.
 */
#define MIN_KERNEL_BATCH (1024 * RECORD_SIZE)

struct bts_cpu {
	struct ds_fields saved;
	struct ds_fields ours;
	bool disturbed;		/* someone has changed our bits of IA32_DEBUGCTL */
	bool muted;
};

static DEFINE_PER_CPU(struct bts_cpu, bts_cpu);
static enum cpuhp_state hotplug_state;

/* The room that so many bytes of the sink's records take in the hardware's buffer. */
static size_t hardware_size(size_t size)
{
	return size / RECORD_SIZE * dstrace_abilities.bts_record_size;
}

static bool has_ring_filter(void)
{
	return dstrace_abilities.debugctl.off_kernel;
}

static bool stores_kernel(const struct dstrace_config *config)
{
	return config->kernel || !has_ring_filter();
}

/* Whether the buffer gets branches that the next user code on its CPU must not read. */
static bool stores_secrets(const struct dstrace_config *config)
{
	return stores_kernel(config) || !config->task;
}

static void set_bounce_fields(struct dstrace_tracer *tracer, struct ds_fields *fields)
{
	struct dstrace_sink *sink = tracer->sink;
	size_t batch = sink->ops->budget ? sink->ops->budget(sink, SKID) : SIZE_MAX;
	size_t least = stores_kernel(&tracer->config) ? MIN_KERNEL_BATCH : RECORD_SIZE;

	batch = clamp(batch, least, CAPACITY - SKID);
	fields->base = (unsigned long)dstrace_ds_bts_buffer(smp_processor_id());
	fields->index = fields->base;
	fields->maximum = fields->base + hardware_size(CAPACITY);
	fields->threshold = fields->base + hardware_size(batch);
}

static void set_direct_fields(const struct dstrace_direct *direct, struct ds_fields *fields)
{
	size_t slot_size = dstrace_abilities.bts_record_size;

	fields->base = (unsigned long)direct->base;
	fields->index = fields->base + direct->index;
	fields->maximum = fields->base + rounddown(direct->size, slot_size);
	/* The threshold interrupts even when the buffer is circular. */
	fields->threshold = fields->maximum + slot_size;
}

static u64 bits_for(const struct dstrace_config *config)
{
	const struct dstrace_debugctl *bit = &dstrace_abilities.debugctl;

	return bit->trace | bit->store | (config->direct ? 0 : bit->interrupt) |
	       (config->kernel ? 0 : bit->off_kernel) | (config->user ? 0 : bit->off_user);
}

static int bts_start(struct dstrace_tracer *tracer)
{
	struct bts_cpu *cpu = this_cpu_ptr(&bts_cpu);
	u64 control;
	int err = bts_prepare_debugctl(&control);

	if (err)
		return err;

	if (tracer->config.direct)
		set_direct_fields(tracer->config.direct, &cpu->ours);
	else
		set_bounce_fields(tracer, &cpu->ours);
	dstrace_ds_enter_cpu();
	cpu->saved = dstrace_ds_swap_bts(&cpu->ours);

	bts_meltdown_begin(stores_secrets(&tracer->config) && !tracer->config.direct);
	this_cpu_write(bts_users.dstrace, true);
	/* The other bits are those of block-step and bus-lock detection. */
	wrmsrq(MSR_IA32_DEBUGCTLMSR, control | bits_for(&tracer->config));
	return 0;
}

static bool was_disturbed(const struct dstrace_config *config, u64 control)
{
	/* Bonnell clears the trace bit at a PMI. */
	u64 compared = bts_debugctl_bits() & ~(u64)dstrace_abilities.debugctl.trace;

	/* A VM exit clears the register, and only an NMI can come before KVM puts it back. */
	if (in_nmi() && (current->flags & PF_VCPU) && !config->kernel && !control)
		return false;
	return (control ^ bits_for(config)) & compared;
}

static void bts_stop(struct dstrace_tracer *tracer)
{
	struct bts_cpu *cpu = this_cpu_ptr(&bts_cpu);
	u64 control;

	rdmsrq(MSR_IA32_DEBUGCTLMSR, control);
	wrmsrq(MSR_IA32_DEBUGCTLMSR, control & ~bts_debugctl_bits());
	this_cpu_write(bts_users.dstrace, false);

	cpu->disturbed = was_disturbed(&tracer->config, control);
	cpu->ours.index = dstrace_ds_swap_bts(&cpu->saved).index;
}

/*
 * Turns BTS off for an NMI that cannot drain it. The NMI may be BTS's, at the threshold, and its
 * handlers take more branches than the buffer has room for. It may also have come inside a start or
 * a stop, so unmuting leaves the trace bit as it was found.
 */
static void bts_mute(bool muted)
{
	struct bts_cpu *cpu = this_cpu_ptr(&bts_cpu);
	u64 control, trace = dstrace_abilities.debugctl.trace;

	if (!(muted ? this_cpu_read(bts_users.dstrace) : cpu->muted))
		return;
	rdmsrq(MSR_IA32_DEBUGCTLMSR, control);
	cpu->muted = muted && (control & trace);
	if (cpu->muted || !muted)
		wrmsrq(MSR_IA32_DEBUGCTLMSR, muted ? control & ~trace : control | trace);
}

static bool in_kernel(u64 address)
{
	return (s64)address < 0;
}

static void write_records(struct dstrace_sink *sink, const struct dstrace_bts_record *first,
			  const struct dstrace_bts_record *end)
{
	const struct dstrace_bts_record *record;

	if (first >= end)
		return;
	trace_dstrace_batch(sink->tracer, first, (end - first) * RECORD_SIZE);
	if (trace_dstrace_branch_enabled())
		for (record = first; record < end; record++)
			trace_dstrace_branch(sink->tracer, record->from, record->to);
	sink->ops->write(sink, first, (end - first) * RECORD_SIZE);
}

/*
 * Passes on the records of a user-mode trace, without kernel addresses. The ring filter lets
 * through one end of a transfer between rings, and some CPUs have no filter. So a record within the
 * kernel is dropped, and the kernel's end of any other becomes 0.
 *
 * A jump to NULL would then look like an entry to the kernel. The record of its fault, from 0 to 0,
 * tells them apart, so add that record, which the filter leaves out.
 */
static void write_user_records(struct dstrace_sink *sink, struct dstrace_bts_record *record,
			       const struct dstrace_bts_record *end)
{
	static const struct dstrace_bts_record fault_at_null;
	const struct dstrace_bts_record *run = record;

	for (; record < end; record++) {
		if (likely(!in_kernel(record->from | (record->to - 1))))
			continue;
		if (in_kernel(record->from & record->to)) {
			write_records(sink, run, record);
			run = record + 1;
		} else if (in_kernel(record->from)) {
			record->from = 0;
		} else if (record->to) {
			record->to = 0;
		} else {
			write_records(sink, run, record + 1);
			write_records(sink, &fault_at_null, &fault_at_null + 1);
			run = record + 1;
		}
	}
	write_records(sink, run, end);
}

/* Drops the records that lie within user mode, for when no ring filter was in force. */
static void write_kernel_records(struct dstrace_sink *sink, const struct dstrace_bts_record *record,
				 const struct dstrace_bts_record *end)
{
	const struct dstrace_bts_record *run = record;

	for (; record < end; record++) {
		if (!in_kernel(record->from | record->to)) {
			write_records(sink, run, record);
			run = record + 1;
		}
	}
	write_records(sink, run, end);
}

/* Passes on the records of a trace of the kernel, with a gap where a guest ran. */
static void write_around_guest(struct dstrace_tracer *tracer,
			       const struct dstrace_bts_record *first,
			       const struct dstrace_bts_record *end)
{
	bool unfiltered = !has_ring_filter() || this_cpu_read(bts_cpu.disturbed);
	typeof(write_records) *write =
		!tracer->config.user && unfiltered ? write_kernel_records : write_records;
	const struct dstrace_bts_record *after_guest = bts_guest_find(first, end);

	if (after_guest) {
		write(tracer->sink, first, after_guest);
		dstrace_log_gap(tracer, DSTRACE_GAP_BUSY, 0);
	}
	write(tracer->sink, after_guest ?: first, end);
}

/*
 * BTS has no address filter, so stop ranges are applied here. Returns the size of the records up to
 * the first branch into one, or 0 if there is none.
 */
static size_t find_stop(const struct dstrace_tracer *tracer, const struct dstrace_bts_record *first,
			size_t size)
{
	size_t count = size / RECORD_SIZE, found = 0, i;
	unsigned int range;

	for (range = 0; range < tracer->config.range_count; range++) {
		u64 start = dstrace_range_address(tracer, range);

		for (i = 0; start && i < (found ?: count); i++)
			if (first[i].to - start < tracer->config.ranges[range].size)
				found = i + 1;
	}
	return found * RECORD_SIZE;
}

static bool bts_drain(struct dstrace_tracer *tracer)
{
	struct bts_cpu *cpu = this_cpu_ptr(&bts_cpu);
	size_t size = cpu->ours.index - cpu->ours.base;
	size_t slot_size = dstrace_abilities.bts_record_size;
	struct dstrace_bts_record *first;
	size_t stop, widened;

	if (tracer->config.direct) {
		tracer->config.direct->index = size;
		return false;
	}
	first = bts_meltdown_gather(size);
	if (size > hardware_size(CAPACITY) || size % slot_size) {
		bts_meltdown_wipe(CAPACITY);
		dstrace_log_gap(tracer, DSTRACE_GAP_BUSY, 0);
		return true;
	}

	dstrace_bts_widen(first, size / slot_size);
	widened = size / slot_size * RECORD_SIZE;
	stop = find_stop(tracer, first, widened);
	size = stop ?: widened;
	if (tracer->config.kernel)
		write_around_guest(tracer, first, first + size / RECORD_SIZE);
	else if (tracer->config.user)
		write_user_records(tracer->sink, first, first + size / RECORD_SIZE);
	bts_meltdown_wipe(widened);

	if (stop)
		dstrace_halt(tracer, DSTRACE_GAP_STOPPED);
	else if (size == CAPACITY)
		dstrace_log_gap(tracer, DSTRACE_GAP_OVERFLOW, 0);
	if (cpu->disturbed)
		dstrace_log_gap(tracer, DSTRACE_GAP_BUSY, 0);
	return cpu->ours.index >= cpu->ours.threshold;
}

static const char *bts_detect(struct dstrace_backend *backend)
{
	const struct dstrace_generation *generation = dstrace_abilities.generation;

	/* The sink gets records of this size, whatever the hardware writes. */
	backend->record_size = RECORD_SIZE;
	backend->batch_size = SKID + 64 * RECORD_SIZE;
	/* With no ring filter, even a user-mode trace has the batches of a kernel trace. */
	backend->least_batch = has_ring_filter() ? 0 : MIN_KERNEL_BATCH + SKID;
	backend->exclusive = generation && generation->pt_excludes_bts;
	return dstrace_abilities.no_bts;
}

static int bts_check(const struct dstrace_config *config, struct dstrace_refusal *why)
{
	unsigned int i;

	for (i = 0; i < config->range_count; i++)
		if (!config->ranges[i].stop)
			return dstrace_refuse(why, -EOPNOTSUPP,
					      "BTS has no address filter; tracing within a range needs PT");
	if (config->direct && (config->task || config->user || config->direct->size < RECORD_SIZE))
		return dstrace_refuse(why, -EINVAL,
				      "a direct buffer needs room for a record, and serves only a CPU's kernel trace");
	return (config->task ? dstrace_bts_check_task(config->task, why) : 0) ?:
	       (stores_secrets(config) ? bts_meltdown_check(why) : 0);
}

static int bts_prepare(struct dstrace_tracer *tracer, struct dstrace_refusal *why)
{
	return tracer->config.kernel ? bts_guest_attach(why) : 0;
}

/* perf creates the event of ds/area.c even if it could not allocate the buffers. */
static int check_buffers(struct dstrace_refusal *why)
{
	char byte;
	int cpu;

	for_each_possible_cpu(cpu)
		if (copy_from_kernel_nofault(&byte, dstrace_ds_bts_buffer(cpu) + CAPACITY - 1, 1))
			return dstrace_refuse(why, -ENOMEM,
					      "perf has no BTS buffer for CPU %d; free some memory, end every use of perf (the NMI watchdog too) and try again",
					      cpu);
	return 0;
}

static int cpu_comes_up(unsigned int cpu)
{
	local_irq_disable();
	dstrace_ds_enter_cpu();
	bts_meltdown_watch_cpu();
	local_irq_enable();
	return 0;
}

/*
 * Also on every CPU before the buffers go. It runs in a task and not an IPI, because older KVM
 * keeps its copy of IA32_DEBUGCTL, and writes it back, until its thread is switched out.
 */
static int cpu_goes_down(unsigned int cpu)
{
	local_irq_disable();
	dstrace_cpu_lock();
	bts_stop_stale();
	dstrace_cpu_unlock();
	bts_meltdown_leave_cpu();
	local_irq_enable();
	return 0;
}

static int bts_claim(struct dstrace_refusal *why)
{
	int err = dstrace_ds_get(why);

	if (err)
		return err;
	err = check_buffers(why) ?: bts_meltdown_get(why);
	if (err)
		goto put_area;
	err = dstrace_bts_exclude_perf(why);
	if (err)
		goto put_meltdown;
	err = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "dstrace/bts:online", cpu_comes_up,
				cpu_goes_down);
	if (err >= 0) {
		hotplug_state = err;
		bts_set_users_known(true);
		return 0;
	}

	dstrace_refuse(why, err, "cannot hook CPU hotplug (error %d)", err);
	dstrace_bts_admit_perf();
put_meltdown:
	bts_meltdown_put();
put_area:
	dstrace_ds_put();
	return err;
}

static void bts_free(void)
{
	bts_guest_detach();
	cpuhp_remove_state(hotplug_state);
	bts_set_users_known(false);
	/* Wait for NMIs that saw the users as known: they could turn perf's BTS off as stale. */
	kick_all_cpus_sync();
	dstrace_bts_admit_perf();
	bts_meltdown_put();
	dstrace_ds_put();
}

struct dstrace_backend dstrace_bts_backend __ro_after_init = {
	DSTRACE_BACKEND("BTS", &bts_selftest, bts_detect, bts_check, bts_claim, bts_free,
			bts_start, bts_stop, bts_drain),
	.traces_branches = true,
	.prepare	= bts_prepare,
	.mute		= bts_mute,
	.stop_stale	= bts_stop_stale,
	.leave_cpu	= dstrace_ds_leave_cpu,
};
