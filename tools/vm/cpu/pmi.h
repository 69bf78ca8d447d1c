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
	unsigned int requests; /* so far; it picks the late and the lost ones */

	/* A PMI that is on its way arrives when either runs out. */
	bool on_its_way;
	unsigned int output_left;
	unsigned int quiet_blocks_left;
};

struct pmi {
	struct skid skids[NR_PMI_SOURCES];

	/* With JOB_PMI_METER. */
	bool nmi_pending;
	bool in_handler;
	struct frame interrupted;
	u64 debugctl; /* at that moment */
};

/* The guest is about to make a system call. */
void pmi_end_boot(void);

/* Signals the local APIC now. False if LVTPC kept it from becoming an NMI. */
bool pmi_raise(struct vcpu *cpu);

void pmi_request(struct vcpu *cpu, enum pmi_source source);

/* The unit has put out so many more records, or bytes of PT. */
void pmi_skid(struct vcpu *cpu, enum pmi_source source, unsigned int output);

void pmi_enter_block(struct vcpu *cpu, unsigned int instructions);
void pmi_enter_nmi(struct vcpu *cpu, const struct frame *interrupted);
void pmi_before_iret(struct vcpu *cpu, const struct frame *target);

#endif
