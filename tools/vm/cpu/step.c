// SPDX-License-Identifier: GPL-2.0
/*
 * Counts events one instruction at a time, for PEBS and for the load and store events.
 *
 * Registers are exact only between blocks, so while any CPU steps, QEMU is told to make each
 * instruction a block. QEMU caches those apart from its ordinary blocks, so nothing has to be
 * flushed when stepping starts or stops.
 */
#include "step.h"

#include "qemu.h"
#include "vcpu.h"

static _Atomic bool in_use;

void step_set_wanted(struct vcpu *cpu, bool wanted)
{
	if (wanted == !!(cpu->jobs & JOB_STEP))
		return;
	in_use = true;
	qemu_want_single_insns(wanted);
	vcpu_set_job(cpu, JOB_STEP, wanted);
	cpu->step.begun = false;
}

bool step_is_in_use(void)
{
	return in_use;
}

void step_begin(struct vcpu *cpu, u64 address)
{
	struct step *step = &cpu->step;

	if (step->begun && step->address == address) /* another iteration of a REP */
		return;
	step->begun = true;
	step->address = address;
	step->load.happened = step->store.happened = false;
}

void step_access(struct vcpu *cpu, u64 address, bool loads, bool stores)
{
	struct access access = { .happened = true, .locked = loads && stores, .address = address };
	struct step *step = &cpu->step;

	/* QEMU also reports the CPU's own use of descriptor tables and interrupt stacks. */
	if (ring_of_code(step->address) == RING_USER && ring_of_code(address) == RING_KERNEL)
		return;
	if (loads && !step->load.happened)
		step->load = access;
	if (stores && !step->store.happened)
		step->store = access;
}

void step_arrive(struct vcpu *cpu, u64 next_ip, const struct frame *frame)
{
	bool is_branch = insn_is_branch(cpu->block_end);
	struct step *step = &cpu->step;
	enum ring ring = ring_of_code(step->address);

	/* At the same address again, a non-branch has not retired: it faulted, or is a REP. */
	if (!step->begun || (next_ip == step->address && !is_branch))
		return;
	step->begun = false;
	step->next_ip = next_ip;
	step->frame = frame;

	counters_add(cpu, EVENT_INSTRUCTION, ring, 1);
	if (is_branch)
		counters_add(cpu, EVENT_BRANCH, ring, 1);
	if (step->load.happened) {
		cache_access(&cpu->cache, &step->load);
		counters_add(cpu, EVENT_LOAD, ring, 1);
		if (step->load.latency > cpu->pebs.latency_threshold)
			counters_add(cpu, EVENT_SLOW_LOAD, ring, 1);
	}
	if (step->store.happened) {
		cache_access(&cpu->cache, &step->store);
		counters_add(cpu, EVENT_STORE, ring, 1);
		counters_add(cpu, EVENT_PRECISE_STORE, ring, 1);
	}
}
