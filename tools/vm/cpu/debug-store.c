// SPDX-License-Identifier: GPL-2.0
#include "debug-store.h"

#include "guest.h"
#include "vcpu.h"

#define BUFFER_ALIGNMENT 4

static u64 fields_of(const struct vcpu *cpu, enum ds_unit unit)
{
	return cpu->ds_area + unit * sizeof(struct ds_buffer);
}

bool ds_read_buffer(struct vcpu *cpu, enum ds_unit unit, struct ds_buffer *buffer)
{
	if (!guest_read(cpu, "the DS area", fields_of(cpu, unit), buffer, sizeof(*buffer)))
		return false;
	if (buffer->index < buffer->base || (buffer->base | buffer->index) % BUFFER_ALIGNMENT) {
		violation(cpu, "the %s index 0x%llx is misaligned or below the base 0x%llx",
			  unit == DS_BTS ? "BTS" : "PEBS", buffer->index, buffer->base);
		return false;
	}
	return true;
}

bool ds_store(struct vcpu *cpu, enum ds_unit unit, u64 slot, const void *record, size_t size,
	      u64 new_index)
{
	return guest_write(cpu, unit == DS_BTS ? "the BTS buffer" : "the PEBS buffer", slot, record,
			   size) &&
	       guest_write(cpu, "the DS area",
			   fields_of(cpu, unit) + offsetof(struct ds_buffer, index), &new_index,
			   sizeof(new_index));
}
