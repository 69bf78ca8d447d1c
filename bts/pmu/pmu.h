/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_BTS_PMU_PMU_H
#define DSTRACE_BTS_PMU_PMU_H

void dstrace_pmu_init(void);
void dstrace_pmu_exit(void);

#endif /* DSTRACE_BTS_PMU_PMU_H */
