// SPDX-License-Identifier: GPL-2.0
/* The array of virtual CPUs, their statistics, and the reporting of violations. */
#include "vcpu.h"

#include <stdarg.h>
#include <string.h>

/* A bad DS address is hit again by every branch. */
#define MAX_REPORTS 100

struct vcpu vcpus[MAX_VCPUS];

uint64_t vcpus_total(enum statistic which)
{
	u64 total = 0;

	for (int i = 0; i < MAX_VCPUS; i++)
		total += __atomic_load_n(&vcpus[i].stats[which], __ATOMIC_RELAXED);
	return total;
}

u64 vcpu_read_statistic(struct vcpu *cpu, u32 subleaf)
{
	if (subleaf < NR_STATISTICS)
		return vcpus_total(subleaf);
	if (subleaf - STATS_OF_THIS_CPU < NR_STATISTICS)
		return cpu->stats[subleaf - STATS_OF_THIS_CPU];
	if (subleaf - STATS_SAMPLES < STATS_NR_COUNTERS)
		return cpu->samples[subleaf - STATS_SAMPLES];
	if (subleaf - STATS_USER_SAMPLES < STATS_NR_COUNTERS)
		return cpu->user_samples[subleaf - STATS_USER_SAMPLES];
	if (subleaf - STATS_MISTAKEN < STATS_NR_COUNTERS)
		return cpu->mistaken[subleaf - STATS_MISTAKEN];
	if (subleaf == STATS_EXPOSED_WORK)
		return bts_exposed_work(cpu);
	return subleaf == STATS_EXPOSED ? bts_exposed_records(cpu) : 0;
}

void violation(struct vcpu *cpu, const char *format, ...)
{
	static __thread char previous[200];
	static __thread int reports;
	char text[sizeof(previous)];
	va_list arguments;

	vcpu_count(cpu, STAT_VIOLATIONS, 1);
	if (reports == MAX_REPORTS)
		return;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	if (!strcmp(text, previous))
		return;

	memcpy(previous, text, sizeof(previous));
	reports++;
	fprintf(stderr, "violation: CPU %d: %s\n", vcpu_index(cpu), text);
}
