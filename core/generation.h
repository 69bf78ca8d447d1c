/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What each generation of Intel CPUs offers for tracing, and what one CPU can do. */
#ifndef DSTRACE_GENERATION_H
#define DSTRACE_GENERATION_H

#include <linux/types.h>
#include <uapi/linux/dstrace.h>

/* The register values that decide what a CPU can do; 0 where it lacks one. */
struct dstrace_cpu_id {
	bool intel;
	bool kernel_is_32_bit;
	bool apic_is_off;
	u32 leaf_1_eax;
	u32 leaf_1_ecx;
	u32 leaf_1_edx;
	u32 leaf_7_ebx;
	u32 leaf_a_eax;
	u64 misc_enable;
	u64 perf_capabilities;
};

/* The bits of IA32_DEBUGCTL that belong to BTS; 0 where one is missing. */
struct dstrace_debugctl {
	u32 trace;
	u32 store;
	u32 interrupt;
	u32 off_kernel;
	u32 off_user;
};

struct dstrace_pebs_events {
	u16 codes[DSTRACE_NR_EVENTS];	/* 0 where there is none */
	bool loads_have_latency;
	bool all_are_precise;
};

/* Where an erratum can give a BTS record a wrong source. */
enum dstrace_wrong_source {
	DSTRACE_WRONG_NOWHERE,
	DSTRACE_WRONG_AT_FILTERED_RING,		/* AR62 */
	DSTRACE_WRONG_ANYWHERE,			/* AAJ122 and BU10 */
};

struct dstrace_generation {
	const char *name;
	const struct dstrace_debugctl *debugctl;
	const struct dstrace_pebs_events *pebs_events;	/* NULL: see @no_pebs */
	const char *no_pebs;
	enum dstrace_wrong_source wrong_source;
	u8 family;
	u8 models[12];		/* ends at the first 0; none means the whole family */
	bool pt_excludes_bts;
	bool has_lbr_filter;	/* MSR_LBR_SELECT */
};

/* A generation's row, refined by one CPU's registers. */
struct dstrace_abilities {
	const struct dstrace_generation *generation;	/* NULL without a Debug Store */
	unsigned int family;
	unsigned int model;
	unsigned int stepping;
	unsigned int field_size;
	unsigned int bts_record_size;			/* as the hardware writes it */
	bool perf_has_ds;				/* else see ds/private_area.c */
	struct dstrace_debugctl debugctl;
	unsigned int pebs_format;
	unsigned int pebs_record_size;
	bool pebs_is_trap;
	unsigned int counter_width;

	/* Why not, or NULL. */
	const char *no_bts;
	const char *no_pt;
	const char *no_pebs;
};

const struct dstrace_generation *dstrace_find_generation(unsigned int family, unsigned int model);
void dstrace_identify(const struct dstrace_cpu_id *id, struct dstrace_abilities *abilities);
bool dstrace_event_is_precise(const struct dstrace_generation *generation, u64 event);

#endif /* DSTRACE_GENERATION_H */
