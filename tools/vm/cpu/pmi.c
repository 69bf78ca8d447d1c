// SPDX-License-Identifier: GPL-2.0
/*
 * A BTS PMI skids: it arrives some records after the threshold, or, if records
 * stop coming, some blocks after the last one. From the NMI's first instruction
 * to its IRET, the handler is metered.
 */
#include "pmi.h"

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

/* perf leaves room for 170 records. Late PMIs keep clear of that edge on both sides. */
#define LATE_RECORDS_WITHIN 10
#define LATE_RECORDS_BEYOND 180
#define LATE_RECORDS_SPREAD 150
#define LATE_RECORDS_STRIDE 47 /* prime to the spread, so that every delay occurs */
#define LATE_QUIET_BLOCKS   2000
#define LATE_BEYOND_ONE_IN  4
#define LOST_ONE_IN	    3

bool pmi_raise(struct vcpu *cpu)
{
	u32 lvtpc = guest_apic_read(APIC_LVTPC);

	if (lvtpc & LVT_MASKED || (lvtpc & LVT_MODE) != LVT_MODE_NMI)
		return false;
	guest_apic_write(APIC_LVTPC, lvtpc | LVT_MASKED);
	guest_send_self_nmi();
	vcpu_tally(cpu, STAT_PMIS, 1);
	return true;
}

static unsigned int skid_records(unsigned int request)
{
	if (!config.has[FAULT_LATE_PMI])
		return SKID_RECORDS;
	return (request % LATE_BEYOND_ONE_IN ? LATE_RECORDS_WITHIN : LATE_RECORDS_BEYOND) +
	       request * LATE_RECORDS_STRIDE % LATE_RECORDS_SPREAD;
}

static unsigned int skid_quiet_blocks(void)
{
	return config.has[FAULT_LATE_PMI] ? LATE_QUIET_BLOCKS : SKID_QUIET_BLOCKS;
}

void pmi_request_for_bts(struct vcpu *cpu)
{
	struct pmi *pmi = &cpu->pmi;

	if (cpu->jobs & JOB_PMI_SKID) /* the two merge */
		return;
	pmi->requests++;
	if (config.has[FAULT_LOST_PMI] && pmi->requests % LOST_ONE_IN == 0)
		return;
	pmi->records_left = skid_records(pmi->requests);
	pmi->quiet_blocks_left = skid_quiet_blocks();
	vcpu_set_job(cpu, JOB_PMI_SKID, true);
}

void pmi_skid_record(struct vcpu *cpu)
{
	if (cpu->jobs & JOB_PMI_SKID && cpu->pmi.records_left) {
		cpu->pmi.records_left--;
		cpu->pmi.quiet_blocks_left = skid_quiet_blocks();
	}
}

void pmi_enter_block(struct vcpu *cpu, unsigned int instructions)
{
	struct pmi *pmi = &cpu->pmi;

	if (pmi->in_handler)
		vcpu_tally(cpu, STAT_PMI_INSTRUCTIONS, instructions);

	if (!(cpu->jobs & JOB_PMI_SKID) || (pmi->records_left && --pmi->quiet_blocks_left))
		return;
	vcpu_set_job(cpu, JOB_PMI_SKID, false);
	if (pmi_raise(cpu)) {
		pmi->nmi_pending = true;
		vcpu_set_job(cpu, JOB_PMI_METER, true);
	}
}

void pmi_enter_nmi(struct vcpu *cpu, const struct frame *interrupted)
{
	struct pmi *pmi = &cpu->pmi;

	if (!pmi->nmi_pending)
		return;
	pmi->nmi_pending = false;
	pmi->in_handler = true;
	pmi->interrupted = *interrupted;
	vcpu_tally(cpu, STAT_BTS_PMIS, 1);
	vcpu_tally(cpu, STAT_PMI_RECORDS, bts_records_in_buffer(cpu));
}

void pmi_before_iret(struct vcpu *cpu, const struct frame *target)
{
	struct pmi *pmi = &cpu->pmi;

	/* Any other IRET ends an exception inside the handler. */
	if (pmi->in_handler && target->rip == pmi->interrupted.rip &&
	    target->rsp == pmi->interrupted.rsp) {
		pmi->in_handler = false;
		vcpu_set_job(cpu, JOB_PMI_METER, pmi->nmi_pending);
	}
}
