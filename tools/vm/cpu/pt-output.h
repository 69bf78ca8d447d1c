/* SPDX-License-Identifier: GPL-2.0 */
/* Where Processor Trace puts its bytes: the regions of ToPA tables, or a single range. */
#ifndef VM_PT_OUTPUT_H
#define VM_PT_OUTPUT_H

#include "types.h"

#define OUTPUT_ALIGNMENT_BITS 7

struct vcpu;

struct pt_output {
	bool is_open;
	u64 table;
	u32 index;
	u64 entry; /* zero for a single range */
	bool interrupt_due;

	u8 *region;
	u64 size, offset;
};

/* Opening reads the output MSRs, and closing updates them. False after setting Error. */
bool pt_output_open(struct vcpu *cpu);
void pt_output_close(struct vcpu *cpu);

/* Whatever comes after Stopped or Error is dropped. */
void pt_output_write(struct vcpu *cpu, const void *bytes, size_t size);

#endif
