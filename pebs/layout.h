/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The size of a PEBS record and the positions of its fields, for each record format that
 * IA32_PERF_CAPABILITIES can report. The module and the library both include this file.
 *
 * From format 4 on, records are adaptive: software chooses their groups of fields. The layout
 * here is that of the basic, memory and register groups, which are what dstrace keeps.
 */
#ifndef DSTRACE_PEBS_LAYOUT_H
#define DSTRACE_PEBS_LAYOUT_H

#include <linux/types.h>

#define PEBS_FIRST_ADAPTIVE_FORMAT	4
#define PEBS_NR_FORMATS			7
#define PEBS_MAX_RECORD_SIZE		208

/* An adaptive record's first field has its size in the top bits, and a bit for each group. */
#define PEBS_ADAPTIVE_SIZE_SHIFT	48
#define PEBS_GROUP_MEMORY		0x1
#define PEBS_GROUP_REGISTERS		0x2
#define PEBS_BASIC_GROUP_SIZE		32

/* In the order of the library's enum dstrace_register. */
enum pebs_register {
	PEBS_REG_AX,
	PEBS_REG_BX,
	PEBS_REG_CX,
	PEBS_REG_DX,
	PEBS_REG_SI,
	PEBS_REG_DI,
	PEBS_REG_BP,
	PEBS_REG_SP,
	PEBS_REG_IP,		/* of the next instruction, if PEBS is trap-like */
	PEBS_REG_FLAGS,
	PEBS_REG_R8,		/* R9 to R15 follow it in the record */
	PEBS_NR_REGISTERS
};

/* All but @size are indexes of 8-byte fields. From @counters on, 0 means that there is none. */
struct pebs_layout {
	__u8 registers[PEBS_NR_REGISTERS];
	__u8 counters;		/* a bit for each counter that the record may be for */
	__u8 address;		/* of the data that was loaded or stored */
	__u8 data_source;
	__u8 latency;
	__u8 eventing_ip;	/* of the instruction that caused the event */
	__u8 tsc;
	__u8 size;		/* in bytes */
};

#define PEBS_FIXED_REGISTERS	.registers = { 2, 3, 4, 5, 6, 7, 8, 9, 1, 0, 10 }
#define PEBS_FIXED_MEMORY	.counters = 18, .address = 19, .data_source = 20, .latency = 21

/* Formats from PEBS_NR_FORMATS on are unknown: the caller must refuse them. */
static inline const struct pebs_layout *pebs_layout_of(unsigned int format)
{
	static const struct pebs_layout layouts[] = {
		{ .size = 144, PEBS_FIXED_REGISTERS },
		{ .size = 176, PEBS_FIXED_REGISTERS, PEBS_FIXED_MEMORY },
		{ .size = 192, PEBS_FIXED_REGISTERS, PEBS_FIXED_MEMORY, .eventing_ip = 22 },
		{ .size = 200, PEBS_FIXED_REGISTERS, PEBS_FIXED_MEMORY, .eventing_ip = 22,
		  .tsc = 24 },
		[PEBS_FIRST_ADAPTIVE_FORMAT] = {
			.size = PEBS_MAX_RECORD_SIZE,
			.eventing_ip = 1, .counters = 2, .tsc = 3,
			.address = 4, .data_source = 5, .latency = 6,
			.registers = { 10, 13, 11, 12, 16, 17, 15, 14, 9, 8, 18 },
		},
	};

	return &layouts[format < PEBS_FIRST_ADAPTIVE_FORMAT ? format : PEBS_FIRST_ADAPTIVE_FORMAT];
}

#endif /* DSTRACE_PEBS_LAYOUT_H */
