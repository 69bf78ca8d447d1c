// SPDX-License-Identifier: GPL-2.0
#include "counters.h"

#include <string.h>

#include "config.h"
#include "vcpu.h"

#define SELECT_EVENT	  0xff
#define SELECT_USER	  BIT(16)
#define SELECT_KERNEL	  BIT(17)
#define SELECT_INTERRUPT  BIT(20)
#define SELECT_ANY_THREAD BIT(21)
#define SELECT_ENABLE	  BIT(22)

#define CODE_CYCLES	  0x3c
#define CODE_INSTRUCTIONS 0xc0
#define CODE_BRANCHES	  0xc4

#define FIXED_FIELD_WIDTH 4
#define FIXED_KERNEL	  BIT(0)
#define FIXED_USER	  BIT(1)
#define FIXED_ANY_THREAD  BIT(2)
#define FIXED_INTERRUPT	  BIT(3)

#define PMU_EDX_NO_ANY_THREAD BIT(15)

#define RDPMC_FIXED BIT(30)

unsigned int nr_general_counters(void)
{
	return config.model->pmu_eax >> 8 & 0xff;
}

unsigned int nr_fixed_counters(void)
{
	return config.model->pmu_edx & 0x1f;
}

u64 counters_present(void)
{
	return LOW_BITS(nr_general_counters()) | LOW_BITS(nr_fixed_counters())
							 << FIRST_FIXED_COUNTER;
}

u64 counter_value_bits(unsigned int counter)
{
	if (counter < FIRST_FIXED_COUNTER)
		return LOW_BITS(config.model->pmu_eax >> 16 & 0xff);
	return LOW_BITS(config.model->pmu_edx >> 5 & 0xff);
}

static bool has_any_thread(void)
{
	return pmu_version() >= 3 && !(config.model->pmu_edx & PMU_EDX_NO_ANY_THREAD);
}

u64 counter_select_bits(void)
{
	return LOW_BITS(32) & ~(has_any_thread() ? 0 : SELECT_ANY_THREAD);
}

u64 counters_fixed_control_bits(void)
{
	u64 field = LOW_BITS(FIXED_FIELD_WIDTH) & ~(has_any_thread() ? 0 : FIXED_ANY_THREAD);
	u64 bits = 0;

	for (unsigned int i = 0; i < nr_fixed_counters(); i++)
		bits |= field << i * FIXED_FIELD_WIDTH;
	return bits;
}

/* True if the counter counts anything. */
static bool program(struct counters *counters, unsigned int counter, u64 select)
{
	u64 bit = counters->global_control & BIT(counter);
	enum event event;

	switch (select & SELECT_EVENT) {
	case CODE_CYCLES:
	case CODE_INSTRUCTIONS:
		event = EVENT_INSTRUCTION;
		break;
	case CODE_BRANCHES:
		event = EVENT_BRANCH;
		break;
	default:
		return false;
	}
	if (!bit || !(select & SELECT_ENABLE))
		return false;

	if (select & SELECT_KERNEL)
		counters->counting[event][RING_KERNEL] |= bit;
	if (select & SELECT_USER)
		counters->counting[event][RING_USER] |= bit;
	if (select & SELECT_INTERRUPT)
		counters->interrupting |= bit;
	return select & (SELECT_KERNEL | SELECT_USER);
}

/* The fixed counters count instructions, cycles, reference cycles and slots: all one here. */
static u64 fixed_as_select(u64 field)
{
	return CODE_INSTRUCTIONS | SELECT_ENABLE | (field & FIXED_KERNEL ? SELECT_KERNEL : 0) |
	       (field & FIXED_USER ? SELECT_USER : 0) |
	       (field & FIXED_INTERRUPT ? SELECT_INTERRUPT : 0);
}

void counters_reprogram(struct vcpu *cpu)
{
	struct counters *counters = &cpu->counters;
	bool active = false;

	memset(counters->counting, 0, sizeof(counters->counting));
	counters->interrupting = 0;
	for (unsigned int i = 0; i < nr_general_counters(); i++)
		active |= program(counters, i, counters->select[i]);
	for (unsigned int i = 0; i < nr_fixed_counters(); i++)
		active |=
			program(counters, FIRST_FIXED_COUNTER + i,
				fixed_as_select(counters->fixed_control >> i * FIXED_FIELD_WIDTH));
	vcpu_set_job(cpu, JOB_COUNT, active);
}

void counters_add(struct vcpu *cpu, enum event event, enum ring ring, unsigned int amount)
{
	struct counters *counters = &cpu->counters;
	u64 overflowed = 0;

	for (u64 set = counters->counting[event][ring]; set; set &= set - 1) {
		unsigned int counter = __builtin_ctzll(set);
		u64 sum = counters->value[counter] + amount;

		counters->value[counter] = sum & counter_value_bits(counter);
		if (counters->value[counter] != sum)
			overflowed |= BIT(counter);
	}
	counters->status |= overflowed;
	if (overflowed & counters->interrupting)
		pmi_raise(cpu);
}

u64 counters_rdpmc(struct vcpu *cpu, u32 ecx)
{
	bool fixed = ecx & RDPMC_FIXED;
	u32 index = ecx & ~RDPMC_FIXED;

	if (index >= (fixed ? nr_fixed_counters() : nr_general_counters())) {
		violation(cpu, "RDPMC of counter 0x%x, which this CPU lacks", ecx);
		return 0;
	}
	return cpu->counters.value[(fixed ? FIRST_FIXED_COUNTER : 0) + index];
}
