// SPDX-License-Identifier: GPL-2.0
/* Prints the virtual CPU's statistics as JSON. */
#include "stats.h"

#include <inttypes.h>

static const char *const names[NR_STATISTICS] = {
	[STAT_MSR_READS] = "msr_reads",
	[STAT_MSR_WRITES] = "msr_writes",
	[STAT_PMIS] = "pmis",
	[STAT_BTS_PMIS] = "bts_pmis",
	[STAT_BTS_RECORDS] = "bts_records",
	[STAT_BTS_DROPPED] = "bts_dropped",
	[STAT_PMI_INSTRUCTIONS] = "pmi_instructions",
	[STAT_PMI_RECORDS] = "pmi_records",
	[STAT_PEBS_RECORDS] = "pebs_records",
	[STAT_PT_BYTES] = "pt_bytes",
	[STAT_VIOLATIONS] = "violations",
};

void stats_print(FILE *out, uint64_t (*value_of)(enum statistic))
{
	for (int i = 0; i < NR_STATISTICS; i++)
		fprintf(out, "%s\n  \"%s\": %" PRIu64, i ? "," : "{", names[i], value_of(i));
	fputs("\n}\n", out);
}
