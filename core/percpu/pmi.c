// SPDX-License-Identifier: GPL-2.0
/*
 * The performance monitoring interrupt (PMI), which a unit raises at its threshold and which
 * arrives as an NMI. This file decides which NMIs are claimed as ours.
 *
 * A PMI comes late, so its work may be done by then:
 *
 *	the unit reaches its threshold
 *	a task switch, or another NMI, drains the unit
 *	the PMI arrives, and finds nothing to do
 *
 * If no handler claimed it, the kernel would report an unknown NMI. So a drain that finds the
 * threshold reached lets us claim the next two NMIs on its CPU, for a quarter of a second.
 */
#include <linux/jiffies.h>
#include <linux/percpu.h>
#include <asm/apic.h>

#include "core/percpu/pmi.h"

#define PMI_CLAIMS		2
#define PMI_CLAIM_JIFFIES	(HZ / 4)

struct pmi_claims {
	unsigned int count;
	unsigned long until;
};

static DEFINE_PER_CPU(struct pmi_claims, pmi_claims);

/* Delivering a PMI masks its APIC entry. Not every kernel exports apic_write(). */
void dstrace_unmask_pmi(void)
{
	apic->write(APIC_LVTPC, APIC_DM_NMI);
}

/* Called by a drain that has found its unit at or past the threshold. */
void dstrace_expect_pmi(void)
{
	struct pmi_claims *claims = this_cpu_ptr(&pmi_claims);

	claims->count = PMI_CLAIMS;
	claims->until = jiffies + PMI_CLAIM_JIFFIES;
}

void dstrace_expire_pmi_claims(void)
{
	struct pmi_claims *claims = this_cpu_ptr(&pmi_claims);

	if (!time_before(jiffies, claims->until))
		claims->count = 0;
}

/* Returns whether the NMI in progress may be claimed. */
bool dstrace_take_pmi_claim(void)
{
	struct pmi_claims *claims = this_cpu_ptr(&pmi_claims);

	if (!claims->count)
		return false;
	claims->count--;
	return true;
}
