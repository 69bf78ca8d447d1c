// SPDX-License-Identifier: GPL-2.0
/*
 * NetBurst's performance counters. An event selection control register (ESCR) names an event and
 * the rings to count it in. A counter's configuration control register (CCCR) enables the counter,
 * and selects one of the few ESCRs that are wired to it.
 */
#include "netburst.h"

#include "vcpu.h"

#define ESCR_USER	 BIT(2)
#define ESCR_KERNEL	 BIT(3)
#define ESCR_EVENT(escr) ((escr) >> 25 & 0x3f)

#define CCCR_ENABLE	  BIT(12)
#define CCCR_SELECT(cccr) ((cccr) >> 13 & 7)
#define CCCR_INTERRUPT	  BIT(26)
#define CCCR_OVERFLOW	  BIT(31)

#define RDPMC_LOW_HALF BIT(31)

static const struct wire {
	u32 counters;
	u8 select, escr, event;
} wires[] = {
	/* global_power_events, in FSB_ESCR0 and FSB_ESCR1 */
	{ BIT(0) | BIT(1), 6, 0x02, 0x13 },
	{ BIT(2) | BIT(3), 6, 0x03, 0x13 },
	/* instr_retired, in CRU_ESCR0 and CRU_ESCR1 */
	{ BIT(12) | BIT(13) | BIT(16), 4, 0x18, 0x02 },
	{ BIT(14) | BIT(15) | BIT(17), 4, 0x19, 0x02 },
};

/* Zero if the counter counts nothing. */
static u32 escr_of(const struct netburst *pmu, unsigned int counter)
{
	u32 cccr = pmu->cccr[counter];

	for (size_t i = 0; cccr & CCCR_ENABLE && i < ARRAY_SIZE(wires); i++) {
		const struct wire *wire = &wires[i];

		if (wire->counters & BIT(counter) && CCCR_SELECT(cccr) == wire->select &&
		    ESCR_EVENT(pmu->escr[wire->escr]) == wire->event)
			return pmu->escr[wire->escr];
	}
	return 0;
}

void netburst_reprogram(struct vcpu *cpu)
{
	struct netburst *pmu = &cpu->netburst;

	pmu->counting[RING_KERNEL] = pmu->counting[RING_USER] = 0;
	for (unsigned int counter = 0; counter < NETBURST_COUNTERS; counter++) {
		u32 escr = escr_of(pmu, counter);

		if (escr & ESCR_KERNEL)
			pmu->counting[RING_KERNEL] |= BIT(counter);
		if (escr & ESCR_USER)
			pmu->counting[RING_USER] |= BIT(counter);
	}
	vcpu_set_job(cpu, JOB_COUNT_NETBURST,
		     pmu->counting[RING_KERNEL] || pmu->counting[RING_USER]);
}

void netburst_add_instructions(struct vcpu *cpu, enum ring ring, unsigned int amount)
{
	struct netburst *pmu = &cpu->netburst;

	for (u32 set = pmu->counting[ring]; set; set &= set - 1) {
		unsigned int counter = __builtin_ctz(set);
		u64 sum = pmu->value[counter] + amount;

		pmu->value[counter] = sum & LOW_BITS(NETBURST_COUNTER_BITS);
		if (pmu->value[counter] == sum)
			continue;
		pmu->cccr[counter] |= CCCR_OVERFLOW;
		if (pmu->cccr[counter] & CCCR_INTERRUPT)
			pmi_raise(cpu);
	}
}

u64 netburst_rdpmc(struct vcpu *cpu, u32 ecx)
{
	u32 counter = ecx & ~RDPMC_LOW_HALF;

	if (counter >= NETBURST_COUNTERS) {
		violation(cpu, "RDPMC of counter 0x%x, which this CPU lacks", ecx);
		return 0;
	}
	return cpu->netburst.value[counter] & (ecx & RDPMC_LOW_HALF ? LOW_BITS(32) : ~0ULL);
}
