// SPDX-License-Identifier: GPL-2.0
/* Counts events, and on an overflow arms PEBS or raises a PMI. */
#include "counters.h"

#include <string.h>

#include "arch.h"
#include "config.h"
#include "vcpu.h"

#define SELECT_CODE	  0xffff
#define SELECT_USER	  BIT(16)
#define SELECT_KERNEL	  BIT(17)
#define SELECT_INTERRUPT  BIT(20)
#define SELECT_ANY_THREAD BIT(21)
#define SELECT_ENABLE	  BIT(22)
#define SELECT_ADAPTIVE	  BIT(34)

#define FIXED_FIELD_WIDTH 4
#define FIXED_KERNEL	  BIT(0)
#define FIXED_USER	  BIT(1)
#define FIXED_ANY_THREAD  BIT(2)
#define FIXED_INTERRUPT	  BIT(3)
#define FIXED_ADAPTIVE	  BIT(32)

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

static bool has_adaptive_pebs(void)
{
	return config.capabilities & CAPABILITY_ADAPTIVE;
}

u64 counter_select_bits(void)
{
	return (LOW_BITS(32) & ~(has_any_thread() ? 0 : SELECT_ANY_THREAD)) |
	       (has_adaptive_pebs() ? SELECT_ADAPTIVE : 0);
}

u64 counters_fixed_control_bits(void)
{
	u64 field = LOW_BITS(FIXED_FIELD_WIDTH) & ~(has_any_thread() ? 0 : FIXED_ANY_THREAD);
	u64 bits = 0;

	if (has_adaptive_pebs())
		field |= FIXED_ADAPTIVE;
	for (unsigned int i = 0; i < nr_fixed_counters(); i++)
		bits |= field << i * FIXED_FIELD_WIDTH;
	return bits;
}

void counter_set(struct vcpu *cpu, unsigned int counter, u64 value)
{
	cpu->counters.value[counter] = value & counter_value_bits(counter);
	cpu->counters.armed &= ~BIT(counter);
}

static void program(struct vcpu *cpu, unsigned int counter, u64 select, enum event event,
		    bool can_be_precise)
{
	struct counters *counters = &cpu->counters;
	u64 bit = counters->global_control & BIT(counter);

	if (!(select & SELECT_ENABLE) || !(select & (SELECT_KERNEL | SELECT_USER)))
		return;
	if (select & SELECT_KERNEL)
		counters->counting[event][RING_KERNEL] |= bit;
	if (select & SELECT_USER)
		counters->counting[event][RING_USER] |= bit;
	if (select & SELECT_INTERRUPT)
		counters->interrupting |= bit;
	if (select & SELECT_ADAPTIVE)
		counters->adaptive |= bit;
	if (can_be_precise)
		counters->precise |= bit & cpu->pebs.enable;
}

/* The bits of IA32_PEBS_ENABLE that must be set for @event to be counted at all. */
static u64 needed_pebs_bits(enum event event, unsigned int counter)
{
	if (event == EVENT_SLOW_LOAD)
		return BIT(counter) | (has_adaptive_pebs() ? 0 : PEBS_LOAD_LATENCY(counter));
	return event == EVENT_PRECISE_STORE ? BIT(counter) | PEBS_PRECISE_STORE : 0;
}

static void program_general(struct vcpu *cpu, unsigned int counter)
{
	u64 select = cpu->counters.select[counter];
	const struct event_code *code = event_find(config.model->events, select & SELECT_CODE);

	/* On P6, the first select register enables all counters; see counters_reprogram(). */
	if (config.model->pmu == PMU_P6)
		select |= SELECT_ENABLE;
	if (code && code->counters & BIT(counter) &&
	    !(needed_pebs_bits(code->event, counter) & ~cpu->pebs.enable))
		program(cpu, counter, select, code->event, code->precise_counters & BIT(counter));
}

/* Instructions, cycles, reference cycles and slots are all counted as instructions. */
static void program_fixed(struct vcpu *cpu, unsigned int index)
{
	u64 field = cpu->counters.fixed_control >> index * FIXED_FIELD_WIDTH;
	u64 select = SELECT_ENABLE | (field & FIXED_KERNEL ? SELECT_KERNEL : 0) |
		     (field & FIXED_USER ? SELECT_USER : 0) |
		     (field & FIXED_INTERRUPT ? SELECT_INTERRUPT : 0) |
		     (field & FIXED_ADAPTIVE ? SELECT_ADAPTIVE : 0);

	program(cpu, FIRST_FIXED_COUNTER + index, select, EVENT_INSTRUCTION, has_adaptive_pebs());
}

static bool counts_any(const struct counters *counters, enum event first)
{
	for (enum event event = first; event < NR_EVENTS; event++)
		if (counters->counting[event][RING_KERNEL] || counters->counting[event][RING_USER])
			return true;
	return false;
}

void counters_reprogram(struct vcpu *cpu)
{
	struct counters *counters = &cpu->counters;
	bool steps;

	if (config.model->pmu == PMU_P6)
		counters->global_control =
			counters->select[0] & SELECT_ENABLE ? counters_present() : 0;
	memset(counters->counting, 0, sizeof(counters->counting));
	counters->interrupting = counters->precise = counters->adaptive = 0;
	for (unsigned int i = 0; i < nr_general_counters(); i++)
		program_general(cpu, i);
	for (unsigned int i = 0; i < nr_fixed_counters(); i++)
		program_fixed(cpu, i);

	steps = counters->precise || counts_any(counters, EVENT_LOAD);
	step_set_wanted(cpu, steps);
	vcpu_set_job(cpu, JOB_COUNT, !steps && counts_any(counters, EVENT_INSTRUCTION));
}

void counters_add(struct vcpu *cpu, enum event event, enum ring ring, unsigned int amount)
{
	struct counters *counters = &cpu->counters;
	u64 counting = counters->counting[event][ring];
	u64 sampling = counting & counters->armed & counters->precise;
	u64 overflowed = 0;

	for (u64 set = counting & ~sampling; set; set &= set - 1) {
		unsigned int counter = __builtin_ctzll(set);
		u64 sum = counters->value[counter] + amount;

		counters->value[counter] = sum & counter_value_bits(counter);
		if (counters->value[counter] != sum)
			overflowed |= BIT(counter);
	}
	if (sampling)
		pebs_sample(cpu, event, sampling);
	counters->status |= overflowed;
	counters->armed |= overflowed & counters->precise;
	if (overflowed & counters->interrupting)
		pmi_raise(cpu);
}

u64 counters_rdpmc(struct vcpu *cpu, u32 ecx)
{
	bool fixed = ecx & RDPMC_FIXED;
	u32 index = ecx & ~RDPMC_FIXED;

	if (config.model->pmu == PMU_NETBURST)
		return netburst_rdpmc(cpu, ecx);
	if (index >= (fixed ? nr_fixed_counters() : nr_general_counters())) {
		violation(cpu, "RDPMC of counter 0x%x, which this CPU lacks", ecx);
		return 0;
	}
	return cpu->counters.value[(fixed ? FIRST_FIXED_COUNTER : 0) + index];
}
