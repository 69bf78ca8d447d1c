/* SPDX-License-Identifier: GPL-2.0 */
/* The Branch Trace Store. */
#ifndef VM_BTS_H
#define VM_BTS_H

#include "flow.h"

/* See STATS_EXPOSED_WORK. */
struct way_out {
	bool open;
	u64 records;
};

struct bts {
	struct way_out way_out;
	u64 branches; /* traced so far; decides which records a fault or an erratum affects */
	u64 last_from, last_to;
};

void bts_set_debugctl(struct vcpu *cpu, u64 value);

/* Call only while JOB_BTS is set. */
void bts_store(struct vcpu *cpu, const struct transfer *transfer);
u64 bts_records_in_buffer(struct vcpu *cpu);

/* Counts the kernel's branches in the BTS buffer that Meltdown could read under the current CR3. */
u64 bts_exposed_records(struct vcpu *cpu);
u64 bts_exposed_work(struct vcpu *cpu);

#endif
