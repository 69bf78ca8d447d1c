/* SPDX-License-Identifier: GPL-2.0 */
/* The performance-monitoring interrupt: its delay, its delivery and the cost of its handler. */
#ifndef VM_PMI_H
#define VM_PMI_H

#include "flow.h"

struct pmi {
	unsigned int requests; /* BTS PMIs so far; it picks the late and the lost ones */

	/* With JOB_PMI_SKID: it arrives when either runs out. */
	unsigned int records_left;
	unsigned int quiet_blocks_left;

	/* With JOB_PMI_METER. */
	bool nmi_pending;
	bool in_handler;
	struct frame interrupted;
};

/* Signals the local APIC now. False if LVTPC kept it from becoming an NMI. */
bool pmi_raise(struct vcpu *cpu);

void pmi_request_for_bts(struct vcpu *cpu);
void pmi_skid_record(struct vcpu *cpu);
void pmi_enter_block(struct vcpu *cpu, unsigned int instructions);
void pmi_enter_nmi(struct vcpu *cpu, const struct frame *interrupted);
void pmi_before_iret(struct vcpu *cpu, const struct frame *target);

#endif
