/* SPDX-License-Identifier: GPL-2.0 */
/* The Debug Store area, in which the CPU finds its BTS and PEBS buffers. */
#ifndef DSTRACE_DS_AREA_H
#define DSTRACE_DS_AREA_H

#include <linux/dstrace.h>
#include <linux/smp.h>
#include <asm/cpu_entry_area.h>

/* The four fields that BTS and PEBS each have in the area. */
struct ds_fields {
	u64 base;
	u64 index;
	u64 maximum;
	u64 threshold;
};

/* For a backend's claim and free, which run under tracer_mutex. */
int dstrace_ds_get(struct dstrace_refusal *why);
void dstrace_ds_put(void);

/* With interrupts off. */
void dstrace_ds_enter_cpu(void);
void dstrace_ds_leave_cpu(void *unused);
struct ds_fields dstrace_ds_swap_bts(const struct ds_fields *fields);
void dstrace_ds_rewind_bts(void);
size_t dstrace_ds_bts_used(void);

/* What IA32_DS_AREA points at on this CPU. The type fits only 8-byte fields. */
static inline struct debug_store *dstrace_ds_area(void)
{
	return &get_cpu_entry_area(smp_processor_id())->cpu_debug_store;
}

/* The one BTS buffer that is mapped in user mode under PTI. */
static inline void *dstrace_ds_bts_buffer(int cpu)
{
	return get_cpu_entry_area(cpu)->cpu_debug_buffers.bts_buffer;
}

#endif /* DSTRACE_DS_AREA_H */
