/* SPDX-License-Identifier: GPL-2.0 */
/* Precise event-based sampling: its registers and its records. */
#ifndef VM_PEBS_H
#define VM_PEBS_H

#include "events.h"

/* In IA32_PEBS_ENABLE, beside the bits of the counters. */
#define PEBS_LOAD_LATENCY(counter) BIT(32 + (counter))
#define PEBS_PRECISE_STORE	   BIT(63)

#define PEBS_DATA_CONFIG_BITS 0xff00000f

struct vcpu;

struct pebs {
	u64 enable;
	u64 data_config;
	u64 latency_threshold;
};

unsigned int pebs_format(void);

/* Records the instruction in cpu->step for a set of armed counters, and reloads them. */
void pebs_sample(struct vcpu *cpu, enum event event, u64 counters);

#endif
