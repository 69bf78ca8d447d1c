// SPDX-License-Identifier: GPL-2.0
/*
 * The CPU models, and the plugin's arguments: cpu=NAME, kernel=32-bit, fault=NAME,
 * quirk=NAME, stats=FILE.
 */
#include "config.h"

#include <stdio.h>
#include <string.h>

#define DEBUGCTL_BASIC	    (DEBUGCTL_LBR | DEBUGCTL_BTF)
#define DEBUGCTL_UNFILTERED (DEBUGCTL_BASIC | DEBUGCTL_TR | DEBUGCTL_BTS | DEBUGCTL_BTINT)
#define DEBUGCTL_FILTERED   (DEBUGCTL_UNFILTERED | DEBUGCTL_OFF_OS | DEBUGCTL_OFF_USR)

/* Linux tries FREEZE_IN_SMM on any PMU from version 2 on, so no model may object to it. */
#define DEBUGCTL_CORE2	 (DEBUGCTL_FILTERED | DEBUGCTL_FREEZE_ON_PMI | DEBUGCTL_FREEZE_IN_SMM)
#define DEBUGCTL_NEHALEM (DEBUGCTL_CORE2 | DEBUGCTL_UNCORE_PMI)

#define PEBS(format)                                        \
	(CAPABILITY_PEBS_TRAP | CAPABILITY_PEBS_REGISTERS | \
	 (format) << CAPABILITY_PEBS_FORMAT_SHIFT)

#define ARCH_CAP_RDCL_NO BIT(0)
#define ARCH_CAP_MDS_NO	 BIT(5)
#define ARCH_CAP_ITS_NO	 BIT(62)

static const struct model models[] = {
	{
		.name = "pentium-m", /* Dothan */
		.signature = 0x6d8,
		.lacks_long_mode = true,
		.pmu = PMU_P6,
		.pmu_eax = 0x00280200,
		.debugctl = DEBUGCTL_UNFILTERED | DEBUGCTL_PINS,
		.events = &pentium_m_events,
		.lbr_excludes_bts = true,
		.flags_prediction = true,
	},
	{
		.name = "northwood", /* Pentium 4 at 2.8 GHz */
		.signature = 0xf29,
		.lacks_long_mode = true,
		.pmu = PMU_NETBURST,
		.debugctl = DEBUGCTL_UNFILTERED,
		.flags_prediction = true,
	},
	{
		.name = "netburst", /* Pentium 4 640, a Prescott */
		.signature = 0xf43,
		.pmu = PMU_NETBURST,
		.debugctl = DEBUGCTL_FILTERED,
		.flags_prediction = true,
	},
	{
		.name = "core2", /* Core 2 Duo P8400 */
		.signature = 0x10676,
		.pmu_eax = 0x07280202,
		.pmu_edx = 0x503,
		.debugctl = DEBUGCTL_CORE2,
		.capabilities = PEBS(0),
		.events = &core2_events,
		.lbr_excludes_bts = true,
	},
	{
		.name = "atom", /* Atom 230 */
		.signature = 0x106c2,
		.pmu_eax = 0x07280203,
		.pmu_edx = 0x2501,
		.debugctl = DEBUGCTL_CORE2,
		.capabilities = PEBS(0),
		.events = &core2_events,
	},
	{
		.name = "nehalem", /* Bloomfield */
		.signature = 0x106a4,
		.pmu_eax = 0x07300403,
		.pmu_ebx = 0x40,
		.pmu_edx = 0x603,
		.debugctl = DEBUGCTL_NEHALEM,
		.capabilities = PEBS(1) | CAPABILITY_SMM_FREEZE,
		.events = &nehalem_events,
		.flags_prediction = true,
	},
	{
		.name = "sandybridge", /* Core i5-2400 */
		.signature = 0x206a7,
		.microcode = 0x2f, /* Linux distrusts PEBS before 0x28 */
		.pmu_eax = 0x07300803,
		.pmu_edx = 0x603,
		.debugctl = DEBUGCTL_NEHALEM,
		.capabilities = PEBS(1) | CAPABILITY_SMM_FREEZE | CAPABILITY_FULL_WIDTH,
		.events = &sandybridge_events,
		.flags_prediction = true,
	},
	{
		.name = "haswell", /* Core i7-4770 */
		.signature = 0x306c3,
		.pmu_eax = 0x07300403,
		.pmu_edx = 0x603,
		.debugctl = DEBUGCTL_NEHALEM,
		.capabilities = PEBS(2) | CAPABILITY_SMM_FREEZE | CAPABILITY_FULL_WIDTH,
		.events = &haswell_events,
		.flags_prediction = true,
	},
	{
		.name = "broadwell", /* Core M-5Y70 */
		.signature = 0x306d4,
		.pmu_eax = 0x07300403,
		.pmu_edx = 0x603,
		.debugctl = DEBUGCTL_NEHALEM,
		.capabilities = PEBS(2) | CAPABILITY_SMM_FREEZE | CAPABILITY_FULL_WIDTH,
		.events = &haswell_events,
		.flags_prediction = true,
		.pt = { .features = 0x1, .outputs = 0x1 },
		.pt_excludes_bts = true,
		.pt_needs_branches = true,
		.bus_ratio = 13,
	},
	{
		.name = "skylake", /* Core i5-6400T */
		.signature = 0x506e3,
		.pmu_eax = 0x07300804,
		.pmu_edx = 0x603,
		.debugctl = DEBUGCTL_NEHALEM,
		.capabilities = PEBS(3) | CAPABILITY_SMM_FREEZE | CAPABILITY_FULL_WIDTH,
		.events = &haswell_events,
		.flags_prediction = true,
		.pt = { 0xf, 0x7, 2, 0x249, 0x3fff, 0x3f },
		.pt_excludes_bts = true,
		.bus_ratio = 22,
		.ticks_per_crystal = 92,
	},
	{
		.name = "icelake", /* Core i7-1065G7 */
		.signature = 0x706e5,
		.pmu_eax = 0x08300805,
		.pmu_ecx = 0xf,
		.pmu_edx = 0x8604,
		.debugctl = DEBUGCTL_NEHALEM,
		.capabilities = PEBS(4) | CAPABILITY_SMM_FREEZE | CAPABILITY_FULL_WIDTH |
				CAPABILITY_ADAPTIVE,
		.events = &icelake_events,
		.flags_prediction = true,
		.arch_capabilities = ARCH_CAP_RDCL_NO | ARCH_CAP_MDS_NO | ARCH_CAP_ITS_NO,
		.pt = { 0xf, 0x7, 2, 0x249, 0x1fff, 0x3f },
		.pt_sends_whole_ips = true,
		.bus_ratio = 15,
		.ticks_per_crystal = 39,
	},
	{
		.name = "alderlake", /* Core i7-1260P, cut down to one core of each kind */
		.signature = 0x906a3,
		.pmu_eax = 0x07300805,
		.pmu_ecx = 0x7,
		.pmu_edx = 0x8604,
		.has_e_core = true,
		.debugctl = DEBUGCTL_NEHALEM,
		.capabilities = PEBS(4) | CAPABILITY_SMM_FREEZE | CAPABILITY_FULL_WIDTH |
				CAPABILITY_ADAPTIVE,
		.events = &icelake_events,
		.flags_prediction = true,
		.arch_capabilities = ARCH_CAP_RDCL_NO | ARCH_CAP_MDS_NO | ARCH_CAP_ITS_NO,
		.pt = { 0xf, 0x7, 2, 0x249, 0x1fff, 0x3f },
		.pt_sends_whole_ips = true,
		.bus_ratio = 25,
		.ticks_per_crystal = 65,
	},
	{
		.name = "none", /* Haswell, as a hypervisor shows it */
		.signature = 0x306c3,
		.debugctl = DEBUGCTL_BASIC,
	},
};

static const char *const fault_and_quirk_names[NR_FAULTS_AND_QUIRKS] = {
	[FAULT_DEAD] = "fault=dead",
	[FAULT_NOWRAP] = "fault=nowrap",
	[FAULT_LATE_PMI] = "fault=late-pmi",
	[FAULT_LOST_PMI] = "fault=lost-pmi",
	[FAULT_LOST_USER_PMI] = "fault=lost-user-pmi",
	[FAULT_PT_OVERFLOW] = "fault=pt-overflow",
	[FAULT_LATE_PEBS_PMI] = "fault=late-pebs-pmi",
	[FAULT_FLAKY] = "fault=flaky",
	[QUIRK_EITHER_RING] = "quirk=either-ring",
	[QUIRK_INDEX_AT_BASE] = "quirk=index-at-base",
	[QUIRK_INDEX_AT_MAX] = "quirk=index-at-max",
	[QUIRK_BTS_STATUS_BIT] = "quirk=bts-status-bit",
	[QUIRK_FIRMWARE_OFF] = "quirk=firmware-off",
	[QUIRK_PTWRITE] = "quirk=ptwrite",
	[QUIRK_REAL_PT] = "quirk=real-pt",
	[QUIRK_HYBRID] = "quirk=hybrid",
	[QUIRK_PEBS_FORMAT_5] = "quirk=pebs-format-5",
	[QUIRK_PEBS_BASIC_ONLY] = "quirk=pebs-basic-only",
	[QUIRK_PEBS_ARCHITECTURAL] = "quirk=pebs-architectural",
	[QUIRK_LBR] = "quirk=lbr",
	[QUIRK_WRONG_FROM] = "quirk=wrong-from",
	[QUIRK_DEBUGCTL_WRITTEN_BACK] = "quirk=debugctl-written-back",
	[QUIRK_SOUND_AT_BOOT] = "quirk=sound-at-boot",
};

struct config config;
bool kernel_is_32_bit;

static const char *after(const char *prefix, const char *text)
{
	return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static bool parse_argument(const char *argument)
{
	const char *stats_file = after("stats=", argument);
	const char *cpu = after("cpu=", argument);

	if (stats_file) {
		config.stats_file = strdup(stats_file);
		return config.stats_file;
	}
	if (!strcmp(argument, "kernel=32-bit")) {
		kernel_is_32_bit = true;
		return true;
	}
	for (size_t i = 0; cpu && i < ARRAY_SIZE(models); i++) {
		if (!strcmp(cpu, models[i].name)) {
			config.model = &models[i];
			return true;
		}
	}
	for (size_t i = 0; i < NR_FAULTS_AND_QUIRKS; i++) {
		if (!strcmp(argument, fault_and_quirk_names[i])) {
			config.has[i] = true;
			return true;
		}
	}
	return false;
}

static void derive_pt_abilities(void)
{
	struct pt_abilities abilities = config.model->pt;

	if (config.has[QUIRK_PTWRITE])
		abilities.features |= PT_HAS_PTWRITE;
	config.pt_of_first_cpu = abilities;
	if (config.has[QUIRK_HYBRID]) {
		abilities.features &= ~PT_HAS_PSB_AND_CYC;
		abilities.cyc_thresholds = abilities.psb_periods = 0;
		abilities.nr_ranges = 1;
	}
	config.pt_of_other_cpus = abilities;
}

static bool suits_model(enum fault_or_quirk which)
{
	switch (which) {
	case FAULT_LOST_USER_PMI:
	case FAULT_PT_OVERFLOW:
	case QUIRK_PTWRITE:
	case QUIRK_REAL_PT:
		return config.model->pt.outputs;
	case FAULT_LATE_PEBS_PMI:
	case QUIRK_BTS_STATUS_BIT:
	case QUIRK_LBR:
		return config.model->pmu == PMU_ARCHITECTURAL;
	case QUIRK_HYBRID:
		return config.model->pt.nr_ranges;
	case QUIRK_PEBS_FORMAT_5:
	case QUIRK_PEBS_BASIC_ONLY:
	case QUIRK_PEBS_ARCHITECTURAL:
		return config.model->capabilities & CAPABILITY_ADAPTIVE;
	default:
		return true;
	}
}

bool config_parse(int argc, char **argv)
{
	for (int i = 0; i < argc; i++) {
		if (!parse_argument(argv[i])) {
			fprintf(stderr, "the virtual CPU knows no '%s'\n", argv[i]);
			return false;
		}
	}
	if (!config.model) {
		fputs("the virtual CPU needs the argument cpu=MODEL\n", stderr);
		return false;
	}
	for (enum fault_or_quirk which = 0; which < NR_FAULTS_AND_QUIRKS; which++) {
		if (config.has[which] && !suits_model(which)) {
			fprintf(stderr, "%s is too old for %s; use --cpu icelake\n",
				config.model->name, fault_and_quirk_names[which]);
			return false;
		}
	}
	derive_pt_abilities();
	config.capabilities = config.model->capabilities;
	if (config.has[QUIRK_PEBS_FORMAT_5])
		config.capabilities += PEBS(5) - PEBS(4);
	if (config.has[QUIRK_PEBS_ARCHITECTURAL])
		config.capabilities |= PEBS(0xf);
	if (config.has[QUIRK_PEBS_BASIC_ONLY])
		config.capabilities &= ~CAPABILITY_ADAPTIVE;
	return true;
}
