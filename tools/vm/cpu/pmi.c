// SPDX-License-Identifier: GPL-2.0
/*
 * Delays and delivers the performance-monitoring interrupt (PMI).
 *
 * The PMI of BTS or PT skids: it arrives a few records or bytes after its cause or, if the output
 * stops, a few blocks after the last output. For the statistics, the instructions of a BTS PMI's
 * handler are counted, from the NMI's first instruction to its IRET.
 */
#include "pmi.h"

#include "arch.h"
#include "bts.h"
#include "config.h"
#include "guest.h"
#include "vcpu.h"

#define APIC_LVTPC   0x340
#define LVT_MODE     0x700
#define LVT_MODE_NMI 0x400
#define LVT_MASKED   BIT(16)

#define SKID_RECORDS	  3
#define SKID_QUIET_BLOCKS 16

/* perf leaves room for 170 records. A late PMI comes at least 10 records before or after that. */
#define LATE_RECORDS_WITHIN 10
#define LATE_RECORDS_BEYOND 180
#define LATE_RECORDS_SPREAD 150
#define LATE_RECORDS_STRIDE 47 /* prime to the spread, so that every delay occurs */
#define LATE_QUIET_BLOCKS   2000
#define LATE_BEYOND_ONE_IN  4
#define LOST_ONE_IN	    3

/* More than the room that perf leaves, which is a record for each counter. */
#define LATE_PEBS_RECORDS 12

/* Scales the skid for PT: perf leaves 512 bytes of room for PT, and 170 records for BTS. */
#define PT_BYTES_PER_RECORD 3

static _Atomic bool boot_is_over;

void pmi_end_boot(void)
{
	boot_is_over = true;
}

static bool has_fault(enum fault_or_quirk fault)
{
	return config.has[fault] && (boot_is_over || !config.has[QUIRK_SOUND_AT_BOOT]);
}

bool pmi_raise(struct vcpu *cpu)
{
	u32 lvtpc = guest_apic_read(APIC_LVTPC);

	if (lvtpc & LVT_MASKED || (lvtpc & LVT_MODE) != LVT_MODE_NMI)
		return false;
	guest_apic_write(APIC_LVTPC, lvtpc | LVT_MASKED);
	guest_send_self_nmi();
	vcpu_count(cpu, STAT_PMIS, 1);
	return true;
}

static unsigned int skid_records(unsigned int request)
{
	if (!has_fault(FAULT_LATE_PMI))
		return SKID_RECORDS;
	return (request % LATE_BEYOND_ONE_IN ? LATE_RECORDS_WITHIN : LATE_RECORDS_BEYOND) +
	       request * LATE_RECORDS_STRIDE % LATE_RECORDS_SPREAD;
}

static unsigned int skid_quiet_blocks(enum pmi_source source)
{
	return has_fault(FAULT_LATE_PMI) || source == PMI_PEBS ? LATE_QUIET_BLOCKS
							       : SKID_QUIET_BLOCKS;
}

void pmi_request(struct vcpu *cpu, enum pmi_source source)
{
	struct skid *skid = &cpu->pmi.skids[source];

	if (skid->pending) /* this request merges with the pending one */
		return;
	skid->requests++;
	if (has_fault(FAULT_LOST_PMI) && skid->requests % LOST_ONE_IN == 0)
		return;
	if (has_fault(FAULT_LOST_USER_PMI) && source == PMI_PT &&
	    !(cpu->pt.registers.control & CTL_OS))
		return;
	skid->pending = true;
	skid->output_left = source == PMI_PEBS
				    ? LATE_PEBS_RECORDS
				    : skid_records(skid->requests) *
					      (source == PMI_PT ? PT_BYTES_PER_RECORD : 1);
	skid->quiet_blocks_left = skid_quiet_blocks(source);
	vcpu_set_job(cpu, JOB_PMI_SKID, true);
}

void pmi_skid(struct vcpu *cpu, enum pmi_source source, unsigned int output)
{
	struct skid *skid = &cpu->pmi.skids[source];

	if (skid->pending && skid->output_left) {
		skid->output_left -= output < skid->output_left ? output : skid->output_left;
		skid->quiet_blocks_left = skid_quiet_blocks(source);
	}
}

static bool arrives(struct skid *skid)
{
	if (!skid->pending || (skid->output_left && --skid->quiet_blocks_left))
		return false;
	skid->pending = false;
	return true;
}

void pmi_enter_block(struct vcpu *cpu, unsigned int instructions)
{
	struct pmi *pmi = &cpu->pmi;

	if (pmi->in_handler)
		vcpu_count(cpu, STAT_PMI_INSTRUCTIONS, instructions);

	if (arrives(&pmi->skids[PMI_BTS]) && pmi_raise(cpu)) {
		pmi->nmi_pending = true;
		vcpu_set_job(cpu, JOB_PMI_METER, true);
	}
	if (arrives(&pmi->skids[PMI_PT])) {
		cpu->counters.status |= STATUS_TOPA_PMI;
		pmi_raise(cpu);
	}
	if (arrives(&pmi->skids[PMI_PEBS]))
		pmi_raise(cpu);
	vcpu_set_job(cpu, JOB_PMI_SKID,
		     pmi->skids[PMI_BTS].pending || pmi->skids[PMI_PT].pending ||
			     pmi->skids[PMI_PEBS].pending);
}

void pmi_enter_nmi(struct vcpu *cpu, const struct frame *interrupted)
{
	struct pmi *pmi = &cpu->pmi;

	if (!pmi->nmi_pending)
		return;
	pmi->nmi_pending = false;
	pmi->in_handler = true;
	pmi->interrupted = *interrupted;
	pmi->debugctl = cpu->debugctl;
	vcpu_count(cpu, STAT_BTS_PMIS, 1);
	vcpu_count(cpu, STAT_PMI_RECORDS, bts_records_in_buffer(cpu));
}

void pmi_before_iret(struct vcpu *cpu, const struct frame *target)
{
	struct pmi *pmi = &cpu->pmi;

	/* Any other IRET ends an exception inside the handler. */
	if (pmi->in_handler && target->rip == pmi->interrupted.rip &&
	    target->rsp == pmi->interrupted.rsp) {
		pmi->in_handler = false;
		if (config.has[QUIRK_DEBUGCTL_WRITTEN_BACK] && pmi->debugctl)
			bts_set_debugctl(cpu, pmi->debugctl);
		vcpu_set_job(cpu, JOB_PMI_METER, pmi->nmi_pending);
	}
}
