/* SPDX-License-Identifier: GPL-2.0 */
/* The chosen CPU model, and its faults and quirks. They are fixed before the guest starts. */
#ifndef VM_CONFIG_H
#define VM_CONFIG_H

#include "arch.h"
#include "events.h"
#include "pt-registers.h"

/* P6 and NetBurst are older than CPUID leaf 0xA, which describes the architectural PMU. */
enum pmu_kind {
	PMU_ARCHITECTURAL,
	PMU_P6,
	PMU_NETBURST,
};

struct model {
	const char *name;
	u32 signature; /* CPUID 1, EAX */
	u32 microcode; /* the revision; 0 keeps QEMU's */
	bool lacks_long_mode;
	enum pmu_kind pmu;
	u32 pmu_eax; /* CPUID 0xA, or what it would say; zero on a CPU with no such counters */
	u32 pmu_ebx;
	u32 pmu_ecx;
	u32 pmu_edx;
	u64 debugctl;	       /* the writable bits, at their positions in arch.h */
	u64 capabilities;      /* IA32_PERF_CAPABILITIES */
	u64 arch_capabilities; /* IA32_ARCH_CAPABILITIES */
	const struct event_set *events;
	bool flags_prediction;
	bool lbr_excludes_bts;
	bool has_e_core; /* CPU 1 is an E-core, with fewer counters than pmu_eax and pmu_edx */

	struct pt_abilities pt;
	bool pt_excludes_bts;
	bool pt_needs_branches;
	bool pt_sends_whole_ips; /* of 8 bytes, with QUIRK_REAL_PT */
	u8 bus_ratio;		 /* MSR_PLATFORM_INFO */
	u8 ticks_per_crystal;	 /* CPUID 0x15 */
};

/* A fault is broken hardware. A quirk is something that working hardware may do. */
enum fault_or_quirk {
	FAULT_DEAD,
	FAULT_NOWRAP,
	FAULT_LATE_PMI,
	FAULT_LOST_PMI,
	FAULT_LOST_USER_PMI,
	FAULT_PT_OVERFLOW,
	FAULT_LATE_PEBS_PMI,
	FAULT_FLAKY,
	QUIRK_EITHER_RING,
	QUIRK_INDEX_AT_BASE,
	QUIRK_INDEX_AT_MAX,
	QUIRK_BTS_STATUS_BIT,
	QUIRK_FIRMWARE_OFF,
	QUIRK_PTWRITE,
	QUIRK_REAL_PT,
	QUIRK_HYBRID,
	QUIRK_PEBS_FORMAT_5,
	QUIRK_PEBS_BASIC_ONLY,
	QUIRK_PEBS_ARCHITECTURAL,
	QUIRK_LBR,
	QUIRK_WRONG_FROM,
	QUIRK_DEBUGCTL_WRITTEN_BACK,
	QUIRK_SOUND_AT_BOOT,
	NR_FAULTS_AND_QUIRKS
};

struct config {
	const struct model *model;
	bool has[NR_FAULTS_AND_QUIRKS];
	char *stats_file;

	/* The model's values, after the quirks have been applied. */
	u64 capabilities;
	struct pt_abilities pt_of_first_cpu, pt_of_other_cpus;
};

extern struct config config;

bool config_parse(int argc, char **argv);

static inline unsigned int pmu_version(void)
{
	return config.model->pmu_eax & 0xff;
}

static inline bool has_debug_store(void)
{
	return config.model->debugctl & DEBUGCTL_BTS;
}

static inline bool has_pebs(void)
{
	return has_debug_store() && config.model->pmu != PMU_P6 &&
	       !config.has[QUIRK_PEBS_ARCHITECTURAL];
}

/* DTES64. With it, the fields have 8 bytes under a 32-bit kernel too. */
static inline bool has_wide_debug_store(void)
{
	return !config.model->lacks_long_mode;
}

#endif
