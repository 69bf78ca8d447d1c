// SPDX-License-Identifier: GPL-2.0
/*
 * The Branch Trace Store: writes a record for each traced branch, and asks for the threshold PMI.
 */
#include "bts.h"

#include "arch.h"
#include "config.h"
#include "debug-store.h"
#include "guest.h"
#include "vcpu.h"

#define RECORD_PREDICTED BIT(4)

/* From, to and flags. */
#define RECORD_FIELDS 3

#define FLAKY_LOSES_ONE_IN 9001
#define WRONG_FROM_ONE_IN  61

/* The size of the BTS buffer that Linux has in each CPU's entry area. */
#define ENTRY_BUFFER_SIZE 65536

static size_t record_size(void)
{
	return RECORD_FIELDS * ds_field_size();
}

void bts_set_debugctl(struct vcpu *cpu, u64 value)
{
	bool enabled = value & DEBUGCTL_TR && value & DEBUGCTL_BTS;

	if (enabled && config.has[QUIRK_FIRMWARE_OFF]) {
		violation(cpu, "BTS is enabled, but IA32_MISC_ENABLE says that it is unavailable");
		return;
	}
	if (value & DEBUGCTL_TR && value & DEBUGCTL_LBR && config.model->lbr_excludes_bts) {
		violation(cpu, "IA32_DEBUGCTL has both TR and LBR, which this CPU forbids");
		return;
	}
	if ((value ^ cpu->debugctl) & (DEBUGCTL_TR | DEBUGCTL_BTS))
		cpu->bts.way_out = (struct way_out){ .open = enabled };
	cpu->debugctl = value;
	vcpu_set_job(cpu, JOB_BTS, enabled && !config.has[FAULT_DEAD]);
}

static bool traces_ring(const struct vcpu *cpu, enum ring ring)
{
	return !(cpu->debugctl & (ring == RING_KERNEL ? DEBUGCTL_OFF_OS : DEBUGCTL_OFF_USR));
}

static bool is_traced(const struct vcpu *cpu, const struct transfer *transfer)
{
	return traces_ring(cpu, transfer->to_ring) ||
	       (config.has[QUIRK_EITHER_RING] && traces_ring(cpu, transfer->from_ring));
}

static bool is_within_kernel(u64 from, u64 to)
{
	return ring_of_code(from) == RING_KERNEL && ring_of_code(to) == RING_KERNEL;
}

static bool fits(const struct ds_buffer *buffer, u64 slot)
{
	return ds_fits(buffer, slot, record_size());
}

static void reach_threshold(struct vcpu *cpu)
{
	if (config.has[QUIRK_BTS_STATUS_BIT])
		cpu->counters.status |= STATUS_DS_BUFFER;
	pmi_request(cpu, PMI_BTS);
}

/* Intel's errata do not say what a wrong source holds, so rotate through three likely values. */
static u64 wrong_source(const struct bts *bts, const struct transfer *transfer)
{
	u64 kinds[] = { bts->last_from, bts->last_to, transfer->from ^ 0x10 };

	return kinds[bts->branches / WRONG_FROM_ONE_IN % ARRAY_SIZE(kinds)];
}

/*
 * The source to record. With QUIRK_WRONG_FROM it is wrong at each return from the kernel on Core 2
 * while the ring filter is on (erratum AR62), and for some branches within user code on later
 * models (AAJ122).
 */
static u64 source_of(const struct vcpu *cpu, const struct transfer *transfer)
{
	const struct bts *bts = &cpu->bts;

	if (!config.has[QUIRK_WRONG_FROM] || transfer->to_ring != RING_USER)
		return transfer->from;
	if (config.model->lbr_excludes_bts)
		return transfer->from_ring == RING_KERNEL &&
				       cpu->debugctl & (DEBUGCTL_OFF_OS | DEBUGCTL_OFF_USR)
			       ? bts->last_from
			       : transfer->from;
	if (transfer->from_ring == RING_KERNEL || bts->branches % WRONG_FROM_ONE_IN)
		return transfer->from;
	return wrong_source(bts, transfer);
}

static bool write_record(struct vcpu *cpu, const struct transfer *transfer, u64 slot, u64 new_index)
{
	u32 flags = config.model->flags_prediction && !transfer->is_event ? RECORD_PREDICTED : 0;
	u64 from = source_of(cpu, transfer);
	u64 wide[RECORD_FIELDS] = { from, transfer->to, flags };
	u32 narrow[RECORD_FIELDS] = { from, transfer->to, flags };

	if (transfer->from_ring == RING_USER)
		cpu->bts.last_from = transfer->from;
	cpu->bts.last_to = transfer->to;
	return ds_store(cpu, DS_BTS, slot, has_wide_debug_store() ? (void *)wide : narrow,
			record_size(), new_index);
}

void bts_store(struct vcpu *cpu, const struct transfer *transfer)
{
	bool circular = !(cpu->debugctl & DEBUGCTL_BTINT) && !config.has[FAULT_NOWRAP];
	struct ds_buffer buffer;
	u64 slot, end, index;

	if (transfer->from_ring == RING_USER && transfer->to_ring == RING_KERNEL)
		cpu->bts.way_out = (struct way_out){ .open = false };
	if (!is_traced(cpu, transfer) || !ds_read_buffer(cpu, DS_BTS, &buffer))
		return;
	if ((++cpu->bts.branches % FLAKY_LOSES_ONE_IN == 0 && config.has[FAULT_FLAKY]) ||
	    cpu->lbr.filter)
		return;
	pmi_skid(cpu, PMI_BTS, 1);

	slot = circular && !fits(&buffer, buffer.index) ? buffer.base : buffer.index;
	if (!fits(&buffer, slot)) {
		vcpu_count(cpu, STAT_BTS_DROPPED, 1);
		return;
	}
	end = slot + record_size();
	index = circular && !fits(&buffer, end) && config.has[QUIRK_INDEX_AT_BASE] ? buffer.base
										   : end;

	if (!write_record(cpu, transfer, slot, index))
		return;
	vcpu_count(cpu, STAT_BTS_RECORDS, 1);
	if (cpu->bts.way_out.open && is_within_kernel(transfer->from, transfer->to))
		cpu->bts.way_out.records++;

	if (end == buffer.threshold)
		reach_threshold(cpu);
}

u64 bts_records_in_buffer(struct vcpu *cpu)
{
	struct ds_buffer buffer;

	/* A late PMI can find the DS area gone, and that is no fault of the guest's. */
	if (!cpu->ds_area || !ds_read_buffer(cpu, DS_BTS, &buffer))
		return 0;
	return (buffer.index - buffer.base) / record_size();
}

u64 bts_exposed_records(struct vcpu *cpu)
{
	u64 base = 0, count = 0;

	if (!guest_peek(cpu, cpu->ds_area, &base, ds_field_size()) || !base)
		return 0;
	for (u64 at = base; at + record_size() <= base + ENTRY_BUFFER_SIZE; at += record_size()) {
		u64 from = 0, to = 0;

		if (guest_peek(cpu, at, &from, ds_field_size()) &&
		    guest_peek(cpu, at + ds_field_size(), &to, ds_field_size()))
			count += is_within_kernel(from, to);
	}
	return count;
}

u64 bts_exposed_work(struct vcpu *cpu)
{
	u64 exposed = bts_exposed_records(cpu);

	/* There are fewer if the buffer is not mapped. */
	return exposed > cpu->bts.way_out.records ? exposed - cpu->bts.way_out.records : 0;
}
