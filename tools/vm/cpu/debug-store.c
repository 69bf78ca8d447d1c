// SPDX-License-Identifier: GPL-2.0
/* Reads a buffer's fields from the guest's DS area, and stores a record and the new index. */
#include "debug-store.h"

#include "config.h"
#include "guest.h"
#include "vcpu.h"

#define BUFFER_ALIGNMENT 4

enum field {
	FIELD_BASE,
	FIELD_INDEX,
	FIELD_MAXIMUM,
	FIELD_THRESHOLD,
	NR_FIELDS
};

size_t ds_field_size(void)
{
	return has_wide_debug_store() ? sizeof(u64) : sizeof(u32);
}

static u64 address_of(const struct vcpu *cpu, enum ds_unit unit, enum field field)
{
	return cpu->ds_area + (unit * NR_FIELDS + field) * ds_field_size();
}

static bool read_fields(struct vcpu *cpu, u64 address, struct ds_buffer *buffer)
{
	u32 narrow[NR_FIELDS];

	if (has_wide_debug_store())
		return guest_read(cpu, "the DS area", address, buffer, sizeof(*buffer));
	if (!guest_read(cpu, "the DS area", address, narrow, sizeof(narrow)))
		return false;
	*buffer = (struct ds_buffer){ narrow[FIELD_BASE], narrow[FIELD_INDEX],
				      narrow[FIELD_MAXIMUM], narrow[FIELD_THRESHOLD] };
	return true;
}

bool ds_read_buffer(struct vcpu *cpu, enum ds_unit unit, struct ds_buffer *buffer)
{
	if (!read_fields(cpu, address_of(cpu, unit, FIELD_BASE), buffer))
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
	       guest_write(cpu, "the DS area", address_of(cpu, unit, FIELD_INDEX), &new_index,
			   ds_field_size());
}
