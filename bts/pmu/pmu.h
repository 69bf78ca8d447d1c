/* SPDX-License-Identifier: GPL-2.0 */
/* Registering BTS as a PMU of perf's. */
#ifndef DSTRACE_BTS_PMU_PMU_H
#define DSTRACE_BTS_PMU_PMU_H

void dstrace_pmu_init(void);
void dstrace_pmu_exit(void);

#endif /* DSTRACE_BTS_PMU_PMU_H */
