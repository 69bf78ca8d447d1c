// SPDX-License-Identifier: GPL-2.0
/* The CPU models, and the plugin's arguments: cpu=NAME, fault=NAME, quirk=NAME, stats=FILE. */
#include "config.h"

#include <stdio.h>
#include <string.h>

#include "arch.h"

#define DEBUGCTL_BASIC (DEBUGCTL_LBR | DEBUGCTL_BTF)

/* Linux tries FREEZE_IN_SMM on any PMU from version 2 on, so no model may object to it. */
#define DEBUGCTL_CORE2                                                                    \
	(DEBUGCTL_BASIC | DEBUGCTL_TR | DEBUGCTL_BTS | DEBUGCTL_BTINT | DEBUGCTL_OFF_OS | \
	 DEBUGCTL_OFF_USR | DEBUGCTL_FREEZE_ON_PMI | DEBUGCTL_FREEZE_IN_SMM)
#define DEBUGCTL_NEHALEM (DEBUGCTL_CORE2 | DEBUGCTL_UNCORE_PMI)

static const struct model models[] = {
	{
		.name = "core2", /* Core 2 Duo P8400 */
		.signature = 0x10676,
		.pmu_eax = 0x07280202,
		.pmu_edx = 0x503,
		.debugctl = DEBUGCTL_CORE2,
	},
	{
		.name = "atom", /* Atom 230 */
		.signature = 0x106c2,
		.pmu_eax = 0x07280203,
		.pmu_edx = 0x2501,
		.debugctl = DEBUGCTL_CORE2,
	},
	{
		.name = "nehalem", /* Bloomfield */
		.signature = 0x106a4,
		.pmu_eax = 0x07300403,
		.pmu_ebx = 0x40,
		.pmu_edx = 0x603,
		.debugctl = DEBUGCTL_NEHALEM,
		.capabilities = CAPABILITY_SMM_FREEZE,
		.flags_prediction = true,
	},
	{
		.name = "sandybridge", /* Core i5-2400 */
		.signature = 0x206a7,
		.pmu_eax = 0x07300803,
		.pmu_edx = 0x603,
		.debugctl = DEBUGCTL_NEHALEM,
		.capabilities = CAPABILITY_SMM_FREEZE | CAPABILITY_FULL_WIDTH,
		.flags_prediction = true,
	},
	{
		.name = "haswell", /* Core i7-4770 */
		.signature = 0x306c3,
		.pmu_eax = 0x07300403,
		.pmu_edx = 0x603,
		.debugctl = DEBUGCTL_NEHALEM,
		.capabilities = CAPABILITY_SMM_FREEZE | CAPABILITY_FULL_WIDTH,
		.flags_prediction = true,
	},
	{
		.name = "none", /* the same, as a hypervisor shows it */
		.signature = 0x306c3,
		.debugctl = DEBUGCTL_BASIC,
	},
};

static const char *const oddities[NR_ODDITIES] = {
	[FAULT_DEAD] = "fault=dead",
	[FAULT_NOWRAP] = "fault=nowrap",
	[FAULT_LATE_PMI] = "fault=late-pmi",
	[FAULT_LOST_PMI] = "fault=lost-pmi",
	[QUIRK_EITHER_RING] = "quirk=either-ring",
	[QUIRK_INDEX_AT_MAX] = "quirk=index-at-max",
	[QUIRK_BTS_STATUS_BIT] = "quirk=bts-status-bit",
	[QUIRK_FIRMWARE_OFF] = "quirk=firmware-off",
};

struct config config;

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
	for (size_t i = 0; cpu && i < ARRAY_SIZE(models); i++) {
		if (!strcmp(cpu, models[i].name)) {
			config.model = &models[i];
			return true;
		}
	}
	for (size_t i = 0; i < NR_ODDITIES; i++) {
		if (!strcmp(argument, oddities[i])) {
			config.has[i] = true;
			return true;
		}
	}
	return false;
}

bool config_parse(int argc, char **argv)
{
	for (int i = 0; i < argc; i++) {
		if (!parse_argument(argv[i])) {
			fprintf(stderr, "the virtual CPU knows no '%s'\n", argv[i]);
			return false;
		}
	}
	if (!config.model)
		fputs("the virtual CPU needs the argument cpu=MODEL\n", stderr);
	return config.model;
}
