/* SPDX-License-Identifier: GPL-2.0 */
/* Unmasking and claiming the performance monitoring interrupt. */
#ifndef DSTRACE_PERCPU_PMI_H
#define DSTRACE_PERCPU_PMI_H

#include <linux/types.h>

/* For this CPU, with interrupts off. */
void dstrace_unmask_pmi(void);
void dstrace_expect_pmi(void);

/* For the NMI handler. */
void dstrace_expire_pmi_claims(void);
bool dstrace_take_pmi_claim(void);

#endif /* DSTRACE_PERCPU_PMI_H */
