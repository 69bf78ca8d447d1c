// SPDX-License-Identifier: GPL-2.0
/*
 * Checks the guest's ToPA tables, writes PT's bytes to their regions, and obeys INT, STOP and END.
 */
#include "pt-output.h"

#include <string.h>

#include "arch.h"
#include "config.h"
#include "guest.h"
#include "vcpu.h"

#define ENTRY_END	 BIT(0)
#define ENTRY_INT	 BIT(2)
#define ENTRY_STOP	 BIT(4)
#define ENTRY_SIZE_SHIFT 6
#define ENTRY_BASE	 (LOW_BITS(PHYSICAL_ADDRESS_BITS) & ~LOW_BITS(12))
#define ENTRY_BITS	 (ENTRY_END | ENTRY_INT | ENTRY_STOP | 0xf << ENTRY_SIZE_SHIFT | ENTRY_BASE)

#define SMALLEST_REGION 4096ULL
#define TABLE_ALIGNMENT 4096
#define OFFSET_SHIFT	32

/* A CPU with single-entry tables asks for its PMI this far before the end. */
#define EARLY_PMI_BYTES 512

/* For FAULT_NOWRAP: the tables filled since the trace began. Global, as a trace can change CPUs. */
static _Atomic u64 filled_tables[256];
static _Atomic unsigned int nr_filled_tables;

static bool would_wrap(u64 table, u64 next_table)
{
	filled_tables[nr_filled_tables++ % ARRAY_SIZE(filled_tables)] = table;
	for (size_t i = 0; i < nr_filled_tables && i < ARRAY_SIZE(filled_tables); i++)
		if (filled_tables[i] == next_table)
			return true;
	return false;
}

static bool uses_tables(const struct vcpu *cpu)
{
	return cpu->pt.registers.control & CTL_TOPA;
}

static bool has_single_entry(const struct vcpu *cpu)
{
	return !(pt_abilities(cpu)->outputs & PT_HAS_MANY_ENTRIES);
}

static bool fail(struct vcpu *cpu, const char *why)
{
	const struct pt_output *output = &cpu->pt.output;

	if (uses_tables(cpu))
		violation(cpu, "entry %u of the ToPA table at 0x%llx: %s", output->index,
			  output->table, why);
	else
		violation(cpu, "the PT output range at 0x%llx: %s", output->table, why);
	pt_halt(cpu, PT_STATUS_ERROR);
	return false;
}

static bool enter_region(struct vcpu *cpu, u64 base, u64 size)
{
	struct pt_output *output = &cpu->pt.output;

	output->region = guest_physical(cpu, base, size);
	output->size = size;
	output->interrupt_due = output->entry & ENTRY_INT;
	if (base % size)
		return fail(cpu, "the region is not aligned to its size");
	if (!output->region)
		return fail(cpu, "the region is not in RAM");
	if (output->offset >= size)
		return fail(cpu, "the offset is not below the region's size");
	return true;
}

static bool read_entry(struct vcpu *cpu, u32 index, u64 *entry)
{
	const u64 *slot =
		guest_physical(cpu, cpu->pt.output.table + index * sizeof(*slot), sizeof(*slot));

	if (!slot)
		return fail(cpu, "the table is not in RAM");
	*entry = *slot;
	if (*entry & ~ENTRY_BITS)
		return fail(cpu, "a reserved bit is set");
	if (*entry & ENTRY_END && !index)
		return fail(cpu, "END is set in the first entry");
	if (*entry & ENTRY_END && *entry & (ENTRY_INT | ENTRY_STOP))
		return fail(cpu, "END is set with INT or STOP");
	return true;
}

static bool check_single_entry(struct vcpu *cpu)
{
	const struct pt_output *output = &cpu->pt.output;
	u64 second;

	if (!read_entry(cpu, 1, &second))
		return false;
	if (output->index > 1 || !(second & ENTRY_END) || (second & ENTRY_BASE) != output->table)
		return fail(cpu, "this CPU needs entry 1 to be an END that leads to its own table");
	return true;
}

static bool enter_entry(struct vcpu *cpu)
{
	struct pt_output *output = &cpu->pt.output;

	if (!read_entry(cpu, output->index, &output->entry))
		return false;
	if (output->entry & ENTRY_END) {
		output->table = output->entry & ENTRY_BASE;
		output->index = 0;
		if (!read_entry(cpu, 0, &output->entry))
			return false;
	}
	return enter_region(cpu, output->entry & ENTRY_BASE,
			    SMALLEST_REGION << (output->entry >> ENTRY_SIZE_SHIFT & 0xf));
}

bool pt_output_open(struct vcpu *cpu)
{
	const struct pt_registers *registers = &cpu->pt.registers;
	u64 mask = (u32)registers->output_pointers | LOW_BITS(OUTPUT_ALIGNMENT_BITS);
	struct pt_output *output = &cpu->pt.output;

	*output = (struct pt_output){
		.is_open = true,
		.table = registers->output_base,
		.index = mask >> OUTPUT_ALIGNMENT_BITS,
		.offset = registers->output_pointers >> OFFSET_SHIFT,
	};
	if (!uses_tables(cpu)) {
		if (mask & (mask + 1))
			return fail(cpu, "the mask has a hole");
		return enter_region(cpu, output->table, mask + 1);
	}

	if (config.has[FAULT_NOWRAP] && !output->index && !output->offset)
		nr_filled_tables = 0;
	if (output->table % TABLE_ALIGNMENT)
		return fail(cpu, "the table is not aligned to 4 KiB");
	return (!has_single_entry(cpu) || check_single_entry(cpu)) && enter_entry(cpu);
}

void pt_output_close(struct vcpu *cpu)
{
	struct pt_registers *registers = &cpu->pt.registers;
	struct pt_output *output = &cpu->pt.output;

	if (!output->is_open)
		return;
	output->is_open = false;
	registers->output_base = output->table;
	registers->output_pointers =
		output->offset << OFFSET_SHIFT | (u64)output->index << OUTPUT_ALIGNMENT_BITS;
}

static bool refuses_to_wrap(struct vcpu *cpu)
{
	const struct pt_output *output = &cpu->pt.output;
	u64 next;

	if (!config.has[FAULT_NOWRAP])
		return false;
	return !uses_tables(cpu) || !read_entry(cpu, output->index + 1, &next) ||
	       (next & ENTRY_END && would_wrap(output->table, next & ENTRY_BASE));
}

static void leave_region(struct vcpu *cpu)
{
	struct pt_output *output = &cpu->pt.output;

	if (output->entry & ENTRY_STOP || refuses_to_wrap(cpu)) {
		pt_halt(cpu, PT_STATUS_STOPPED);
		return;
	}
	output->offset = 0;
	if (uses_tables(cpu)) {
		output->index++;
		enter_entry(cpu);
	}
}

void pt_output_write(struct vcpu *cpu, const void *bytes, size_t size)
{
	struct pt_output *output = &cpu->pt.output;

	while (size && cpu->jobs & JOB_PT) {
		u64 room = output->size - output->offset;
		size_t piece = size < room ? size : room;

		memcpy(output->region + output->offset, bytes, piece);
		output->offset += piece;
		bytes = (const u8 *)bytes + piece;
		size -= piece;
		cpu->pt.registers.byte_count += piece;
		vcpu_count(cpu, STAT_PT_BYTES, piece);
		pmi_skid(cpu, PMI_PT, piece);

		if (output->interrupt_due &&
		    room - piece <= (has_single_entry(cpu) ? EARLY_PMI_BYTES : 0)) {
			output->interrupt_due = false;
			pmi_request(cpu, PMI_PT);
		}
		if (piece == room)
			leave_region(cpu);
	}
}
