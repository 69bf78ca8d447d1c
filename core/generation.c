// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The configuration table: a row for each generation of the Debug Store. This
 * is the only file that knows a model number. It touches no hardware, so the
 * library uses it too, and it is tested against the registers of real CPUs.
 */
#include <linux/kernel.h>

#include "core/generation.h"
#include "pebs/layout.h"

#define LEAF_1_ECX_DTES64		BIT(2)
#define LEAF_1_ECX_DS_CPL		BIT(4)
#define LEAF_1_ECX_HYPERVISOR		BIT(31)
#define LEAF_1_EDX_DS			BIT(21)
#define LEAF_7_EBX_PT			BIT(25)
#define LEAF_A_EAX_VERSION		0xff
#define LEAF_A_EAX_COUNTERS(eax)	((eax) >> 8 & 0xff)
#define LEAF_A_EAX_WIDTH(eax)		((eax) >> 16 & 0xff)
#define MISC_ENABLE_BTS_UNAVAILABLE	BIT(11)
#define MISC_ENABLE_PEBS_UNAVAILABLE	BIT(12)
#define PERF_CAPABILITIES_PEBS_TRAP	BIT(6)
#define PERF_CAPABILITIES_FORMAT(msr)	((msr) >> 8 & 0xf)
#define PERF_CAPABILITIES_BASELINE	BIT(14)

#define ARCHITECTURAL_FORMAT		0xf

static const struct dstrace_debugctl debugctl_netburst = {
	.trace		= BIT(2),
	.store		= BIT(3),
	.interrupt	= BIT(4),
	.off_kernel	= BIT(5),
	.off_user	= BIT(6),
};

static const struct dstrace_debugctl debugctl_pentium_m = {
	.trace		= BIT(6),
	.store		= BIT(7),
	.interrupt	= BIT(8),
};

static const struct dstrace_debugctl debugctl_core = {
	.trace		= BIT(6),
	.store		= BIT(7),
	.interrupt	= BIT(8),
	.off_kernel	= BIT(9),
	.off_user	= BIT(10),
};

/* Instructions, branches, loads and stores. */
static const struct dstrace_pebs_events pebs_core2 = { .codes = { 0x00c0 } };
static const struct dstrace_pebs_events pebs_silvermont = { .codes = { 0x00c0, 0x00c4 } };

static const struct dstrace_pebs_events pebs_goldmont = {
	.codes = { 0x00c0, 0x00c4, 0x81d0, 0x82d0 },
};

static const struct dstrace_pebs_events pebs_nehalem = {
	.codes = { 0x00c0, 0x04c4, 0x100b }, .loads_have_latency = true,
};

static const struct dstrace_pebs_events pebs_sandy_bridge = {
	.codes = { 0x01c0, 0x04c4, 0x01cd, 0x02cd }, .loads_have_latency = true,
};

static const struct dstrace_pebs_events pebs_haswell = {
	.codes = { 0x01c0, 0x04c4, 0x01cd, 0x82d0 }, .loads_have_latency = true,
};

static const struct dstrace_pebs_events pebs_ice_lake = {
	.codes = { 0x00c0, 0x00c4, 0x01cd, 0x82d0 }, .loads_have_latency = true,
	.all_are_precise = true,
};

/*
 * From Golden Cove on, load latency needs a group of perf events, which
 * perf_event_create_kernel_counter() cannot make.
 */
static const struct dstrace_pebs_events pebs_extended = {
	.codes = { 0x00c0, 0x00c4, 0x81d0, 0x82d0 }, .all_are_precise = true,
};

static const struct dstrace_generation generations[] = {
	{
		.name		= "NetBurst",
		.family		= 0xf,
		.debugctl	= &debugctl_netburst,
		.no_pebs	= "Linux has no driver for NetBurst's kind of PEBS; use BTS",
	}, {
		.name		= "Pentium M",
		.family		= 6,
		.models		= { 0x09, 0x0d, 0x0e },
		.debugctl	= &debugctl_pentium_m,
		.no_pebs	= "the Pentium M and the first Core have no PEBS to use; use BTS",
	}, {
		.name		= "Core 2",
		.family		= 6,
		.models		= { 0x0f, 0x16, 0x17, 0x1d },
		.debugctl	= &debugctl_core,
		.pebs_events	= &pebs_core2,
		.wrong_source	= DSTRACE_WRONG_AT_FILTERED_RING,
	}, {
		.name		= "Bonnell",
		.family		= 6,
		.models		= { 0x1c, 0x26, 0x27, 0x35, 0x36 },
		.debugctl	= &debugctl_core,
		.pebs_events	= &pebs_core2,
	}, {
		.name		= "Silvermont",
		.family		= 6,
		.models		= { 0x37, 0x4a, 0x4c, 0x4d, 0x5a, 0x57, 0x85 },
		.debugctl	= &debugctl_core,
		.pebs_events	= &pebs_silvermont,
		.has_lbr_filter	= true,
	}, {
		.name		= "Nehalem",
		.family		= 6,
		.models		= { 0x1a, 0x1e, 0x1f, 0x2e, 0x25, 0x2c, 0x2f },
		.debugctl	= &debugctl_core,
		.pebs_events	= &pebs_nehalem,
		.wrong_source	= DSTRACE_WRONG_ANYWHERE,
		.has_lbr_filter	= true,
	}, {
		.name		= "Sandy Bridge",
		.family		= 6,
		.models		= { 0x2a, 0x2d, 0x3a, 0x3e },
		.debugctl	= &debugctl_core,
		.pebs_events	= &pebs_sandy_bridge,
		.wrong_source	= DSTRACE_WRONG_ANYWHERE,
		.has_lbr_filter	= true,
	}, {
		.name		= "Haswell",
		.family		= 6,
		.models		= { 0x3c, 0x3f, 0x45, 0x46 },
		.debugctl	= &debugctl_core,
		.pebs_events	= &pebs_haswell,
		.has_lbr_filter	= true,
	}, {
		.name		= "Broadwell",
		.family		= 6,
		.models		= { 0x3d, 0x47, 0x4f, 0x56 },
		.debugctl	= &debugctl_core,
		.pebs_events	= &pebs_haswell,
		.has_lbr_filter	= true,
		.pt_excludes_bts = true,
	}, {
		.name		= "Skylake",
		.family		= 6,
		.models		= { 0x4e, 0x5e, 0x55, 0x8e, 0x9e, 0xa5, 0xa6 },
		.debugctl	= &debugctl_core,
		.pebs_events	= &pebs_haswell,
		.has_lbr_filter	= true,
		.pt_excludes_bts = true,
	}, {
		.name		= "Goldmont",
		.family		= 6,
		.models		= { 0x5c, 0x5f, 0x7a },
		.debugctl	= &debugctl_core,
		.pebs_events	= &pebs_goldmont,
		.has_lbr_filter	= true,
	}, {
		.name		= "Tremont",
		.family		= 6,
		.models		= { 0x86, 0x96, 0x9c },
		.debugctl	= &debugctl_core,
		.pebs_events	= &pebs_extended,
		.has_lbr_filter	= true,
	}, {
		.name		= "Ice Lake",
		.family		= 6,
		.models		= { 0x6a, 0x6c, 0x7d, 0x7e, 0x8c, 0x8d, 0xa7 },
		.debugctl	= &debugctl_core,
		.pebs_events	= &pebs_ice_lake,
		.has_lbr_filter	= true,
	}, {
		.name		= "Golden Cove",
		.family		= 6,
		.models		= { 0x8f, 0xcf, 0xad, 0x97, 0x9a, 0xb7, 0xba, 0xbe, 0xbf,
				    0xaa, 0xac },
		.debugctl	= &debugctl_core,
		.pebs_events	= &pebs_extended,
	},
};

/* What has not changed since Core 2 is architectural, and CPUID tells the rest. */
static const struct dstrace_generation unlisted = {
	.name		= "architectural",
	.debugctl	= &debugctl_core,
	.pebs_events	= &pebs_extended,
};

const struct dstrace_generation *dstrace_find_generation(unsigned int family, unsigned int model)
{
	const struct dstrace_generation *row;
	size_t i;

	for (row = generations; row < generations + ARRAY_SIZE(generations); row++) {
		if (row->family != family)
			continue;
		if (!row->models[0])
			return row;
		for (i = 0; i < ARRAY_SIZE(row->models) && row->models[i]; i++)
			if (row->models[i] == model)
				return row;
	}
	return &unlisted;
}

static const char needs_64_bits[] = "it needs a 64-bit kernel; boot one, or use BTS";

/* @unavailable is the unit's bit in IA32_MISC_ENABLE. */
static const char *why_no_unit(const struct dstrace_cpu_id *id,
			       const struct dstrace_generation *generation, u64 unavailable)
{
	bool switched_off = id->misc_enable & unavailable;

	if (!id->intel)
		return "the CPU is not Intel's, and only those have a Debug Store";
	if (!generation && (id->leaf_1_ecx & LEAF_1_ECX_HYPERVISOR))
		return "this is a virtual machine, and its hypervisor hides the Debug Store";
	if (!generation)
		return "the CPU has no Debug Store";
	if (switched_off && (id->leaf_1_ecx & LEAF_1_ECX_HYPERVISOR))
		return "it is disabled by the firmware or the hypervisor of this virtual machine";
	if (switched_off)
		return "it is disabled by firmware (IA32_MISC_ENABLE); see its settings";
	if (id->apic_is_off)
		return "it needs the local APIC, which is off; boot with 'lapic', not 'nolapic'";
	return NULL;
}

static const char *why_no_pebs(const struct dstrace_cpu_id *id,
			       const struct dstrace_abilities *abilities)
{
	const struct dstrace_generation *generation = abilities->generation;
	const char *no_unit = why_no_unit(id, generation, MISC_ENABLE_PEBS_UNAVAILABLE);
	unsigned int format = PERF_CAPABILITIES_FORMAT(id->perf_capabilities);

	if (generation && generation->no_pebs)
		return generation->no_pebs;
	/* A CPU with architectural PEBS also sets "PEBS unavailable", as firmware would. */
	if (format == ARCHITECTURAL_FORMAT)
		return "this CPU has architectural PEBS, which does not use the Debug Store";
	if (no_unit)
		return no_unit;
	if (!abilities->perf_has_ds)
		return "the CPU shows no performance counters or no 64-bit Debug Store for perf";
	if (id->kernel_is_32_bit)
		return needs_64_bits;
	if (format >= PEBS_NR_FORMATS)
		return "its PEBS records have a format newer than this module";
	if (format >= PEBS_FIRST_ADAPTIVE_FORMAT &&
	    !(id->perf_capabilities & PERF_CAPABILITIES_BASELINE))
		return "its PEBS lacks BASELINE, as in a KVM guest, so records have no registers";
	return NULL;
}

static const char *why_no_pt(const struct dstrace_cpu_id *id)
{
	if (!id->intel)
		return "the CPU is not Intel's, and only those have Processor Trace";
	if (id->leaf_7_ebx & LEAF_7_EBX_PT)
		return id->kernel_is_32_bit ? needs_64_bits : NULL;
	if (id->leaf_1_ecx & LEAF_1_ECX_HYPERVISOR)
		return "the CPU is older than Broadwell, or this virtual machine hides it";
	return "the CPU has no Processor Trace, which came with Broadwell and Goldmont";
}

static void identify_pebs(const struct dstrace_cpu_id *id, struct dstrace_abilities *abilities)
{
	unsigned int format = PERF_CAPABILITIES_FORMAT(id->perf_capabilities);

	abilities->no_pebs = why_no_pebs(id, abilities);
	if (abilities->no_pebs)
		return;
	abilities->pebs_format = format;
	abilities->pebs_record_size = pebs_layout_of(format)->size;
	abilities->pebs_is_trap = id->perf_capabilities & PERF_CAPABILITIES_PEBS_TRAP;
	abilities->counter_width = LEAF_A_EAX_WIDTH(id->leaf_a_eax);
}

/* perf accepts nearly any event as precise, whether or not it makes records. */
bool dstrace_event_is_precise(const struct dstrace_generation *generation, u64 event)
{
	/* The selects that count something at retirement, in one generation or another. */
	static const u8 selects[] = {
		0x03, 0x04, 0x0b, 0x0f, 0x13, 0xc0, 0xc1, 0xc2, 0xc4, 0xc5, 0xc6, 0xc7, 0xc8, 0xc9,
		0xcb, 0xcd, 0xd0, 0xd1, 0xd2, 0xd3, 0xd4, 0xf7,
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(selects); i++)
		if (selects[i] == (event & 0xff))
			return true;
	return event && generation->pebs_events->all_are_precise;
}

/* The same test as Linux makes. Its drivers for older PMUs set up no Debug Store area. */
static bool has_architectural_pmu(const struct dstrace_cpu_id *id)
{
	return (id->leaf_a_eax & LEAF_A_EAX_VERSION) && LEAF_A_EAX_COUNTERS(id->leaf_a_eax) > 1;
}

void dstrace_identify(const struct dstrace_cpu_id *id, struct dstrace_abilities *abilities)
{
	bool dtes64 = id->leaf_1_ecx & LEAF_1_ECX_DTES64;
	u32 signature = id->leaf_1_eax;

	*abilities = (struct dstrace_abilities) {
		.family		= signature >> 8 & 0xf,
		.model		= signature >> 4 & 0xf,
		.stepping	= signature & 0xf,
	};
	if (abilities->family == 0xf)
		abilities->family += signature >> 20 & 0xff;
	if (abilities->family >= 6)
		abilities->model += signature >> 12 & 0xf0;

	if (id->intel && (id->leaf_1_edx & LEAF_1_EDX_DS)) {
		abilities->generation = dstrace_find_generation(abilities->family,
								abilities->model);
		abilities->perf_has_ds = dtes64 && has_architectural_pmu(id);
		/* DTES64 means that the 64-bit layout holds outside long mode too. */
		abilities->field_size = dtes64 || !id->kernel_is_32_bit ? 8 : 4;
		abilities->bts_record_size = 3 * abilities->field_size;
		abilities->debugctl = *abilities->generation->debugctl;
		/* Not every record that the filter has spoilt can be told from a true one. */
		if (!(id->leaf_1_ecx & LEAF_1_ECX_DS_CPL) ||
		    abilities->generation->wrong_source == DSTRACE_WRONG_AT_FILTERED_RING) {
			abilities->debugctl.off_kernel = 0;
			abilities->debugctl.off_user = 0;
		}
	}
	abilities->no_bts = why_no_unit(id, abilities->generation, MISC_ENABLE_BTS_UNAVAILABLE);
	abilities->no_pt = why_no_pt(id);
	identify_pebs(id, abilities);
}
