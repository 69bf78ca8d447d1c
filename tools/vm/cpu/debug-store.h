/* SPDX-License-Identifier: GPL-2.0 */
/* The BTS and PEBS buffers, which the guest describes in its Debug Store (DS) area. */
#ifndef VM_DEBUG_STORE_H
#define VM_DEBUG_STORE_H

#include "types.h"

struct vcpu;

/* In the order of their fields in the DS area. */
enum ds_unit {
	DS_BTS,
	DS_PEBS,
};

/* Software may change these at any time, so none is cached. */
struct ds_buffer {
	u64 base, index, maximum, threshold;
};

/* A field of the DS area or of a BTS record has 4 or 8 bytes. */
size_t ds_field_size(void);

/* Each returns false after a violation. */
bool ds_read_buffer(struct vcpu *cpu, enum ds_unit unit, struct ds_buffer *buffer);
bool ds_store(struct vcpu *cpu, enum ds_unit unit, u64 slot, const void *record, size_t size,
	      u64 new_index);

static inline bool ds_fits(const struct ds_buffer *buffer, u64 slot, size_t size)
{
	return slot < buffer->maximum && buffer->maximum - slot >= size;
}

#endif
