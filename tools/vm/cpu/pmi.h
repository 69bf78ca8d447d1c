/* SPDX-License-Identifier: GPL-2.0 */
/* The performance-monitoring interrupt: its delay, its delivery and the cost of its handler. */
#ifndef VM_PMI_H
#define VM_PMI_H

#include "flow.h"

/* The units whose PMI skids. */
enum pmi_source {
	PMI_BTS,
	PMI_PT,
	PMI_PEBS, /* only with FAULT_LATE_PEBS_PMI */
	NR_PMI_SOURCES
};

struct skid {
	unsigned int requests; /* so far; decides which PMIs are late or lost */

	/* A pending PMI arrives when either of the two counts reaches 0. */
	bool pending;
	unsigned int output_left;
	unsigned int quiet_blocks_left;
};

struct pmi {
	struct skid skids[NR_PMI_SOURCES];

	/* Valid while JOB_PMI_METER is set. */
	bool nmi_pending;
	bool in_handler;
	struct frame interrupted;
	u64 debugctl; /* when the NMI came */
};

/* Called when a system call is first translated, which QUIRK_SOUND_AT_BOOT takes as boot's end. */
void pmi_end_boot(void);

/* Signals the local APIC now. False if LVTPC kept it from becoming an NMI. */
bool pmi_raise(struct vcpu *cpu);

void pmi_request(struct vcpu *cpu, enum pmi_source source);

/* Tells a pending PMI that its unit has written @output more records, or bytes of PT. */
void pmi_skid(struct vcpu *cpu, enum pmi_source source, unsigned int output);

void pmi_enter_block(struct vcpu *cpu, unsigned int instructions);
void pmi_enter_nmi(struct vcpu *cpu, const struct frame *interrupted);
void pmi_before_iret(struct vcpu *cpu, const struct frame *target);

#endif
