// SPDX-License-Identifier: GPL-2.0
/*
 * A TCG plugin that adds a PMU, a Debug Store and Processor Trace to QEMU's x86 CPU.
 *
 * QEMU translates guest code in blocks, each of which ends at a branch or earlier. This file
 * registers the callbacks: one at the start of each block, and one before each instruction that
 * insn.c recognises. Other instructions get none. While step.c has QEMU make each instruction a
 * block, memory accesses get a callback too.
 */
#include <errno.h>
#include <sched.h>
#include <string.h>

#include "chipset.h"
#include "config.h"
#include "guest.h"
#include "identity.h"
#include "msr.h"
#include "ptwrite.h"
#include "qemu.h"
#include "vcpu.h"

#define CR0_PE	     BIT(0)
#define CR4_PCE	     BIT(8)
#define OPCODE_INT3  0xcc
#define PAGE_OFFSET  LOW_BITS(12)
#define RESET_VECTOR 0xfffffff0

#define PAUSES_PER_YIELD 128

struct block {
	int64_t address : 48;
	u64 instructions : 16;
};

union cookie {
	void *pointer;
	struct block block;
	struct insn insn;
};

static void find_code_page(struct vcpu *cpu)
{
	if (qemu_shares_blocks)
		cpu->code_page = guest_register(cpu, REG_RIP) & ~PAGE_OFFSET;
}

/* The current address of code that was translated at @address; see qemu_shares_blocks. */
static u64 relocate(const struct vcpu *cpu, u64 address)
{
	return qemu_shares_blocks ? cpu->code_page | (address & PAGE_OFFSET) : address;
}

static struct insn insn_in_page(const struct vcpu *cpu, void *cookie)
{
	struct insn insn = (union cookie){ .pointer = cookie }.insn;

	insn.address = relocate(cpu, insn.address);
	return insn;
}

/* For callbacks that also run while no job is set, when cpu->code_page is out of date. */
static struct insn insn_of(struct vcpu *cpu, void *cookie)
{
	find_code_page(cpu);
	return insn_in_page(cpu, cookie);
}

static void before_cpuid_or_rdmsr(unsigned int index, void *cookie)
{
	struct vcpu *cpu = &vcpus[index];

	cpu->pending_read.kind = insn_of(cpu, cookie).kind;
	cpu->pending_read.eax = guest_register(cpu, REG_RAX);
	cpu->pending_read.ecx = guest_register(cpu, REG_RCX);
	vcpu_set_job(cpu, JOB_PATCH_RESULTS, true);
}

static void patch_results(struct vcpu *cpu)
{
	const struct pending_read *read = &cpu->pending_read;

	if (read->kind == INSN_CPUID)
		identity_patch_cpuid(cpu, read->eax, read->ecx);
	else
		guest_set_edx_eax(cpu, msr_read(cpu, read->ecx, guest_edx_eax(cpu)));
	vcpu_set_job(cpu, JOB_PATCH_RESULTS, false);
}

static void after_cpuid_or_rdmsr(unsigned int index, void *cookie __attribute__((unused)))
{
	patch_results(&vcpus[index]);
}

static void before_wrmsr(unsigned int index, void *cookie)
{
	struct vcpu *cpu = &vcpus[index];

	/* Even with no job: if this write starts one, block_end must not hold a stale branch. */
	cpu->block_end = insn_of(cpu, cookie);
	msr_write(cpu, guest_register(cpu, REG_RCX), guest_edx_eax(cpu));
}

/* QEMU's own RDPMC checks the privilege and then raises #UD, so it must not run. */
static void before_rdpmc(unsigned int index, void *cookie)
{
	struct vcpu *cpu = &vcpus[index];
	struct insn insn = insn_of(cpu, cookie);

	if (ring_of_code(insn.address) == RING_USER && !(guest_register(cpu, REG_CR4) & CR4_PCE))
		return;
	guest_set_edx_eax(cpu, counters_rdpmc(cpu, guest_register(cpu, REG_RCX)));
	guest_resume_at(cpu, (uintptr_t)__builtin_return_address(0), insn_end(insn));
}

static void before_ptwrite(unsigned int index, void *cookie)
{
	u64 next = ptwrite_execute(&vcpus[index], insn_of(&vcpus[index], cookie));

	if (next)
		guest_resume_at(&vcpus[index], (uintptr_t)__builtin_return_address(0), next);
}

/* Stale flags can put any bit in RFLAGS, and Linux 6.12, which branches on them, then dies. */
static void before_cmpxchg8b(unsigned int index, void *cookie __attribute__((unused)))
{
	guest_sync_flags(&vcpus[index], (uintptr_t)__builtin_return_address(0));
}

static void before_lidt(unsigned int index, void *cookie __attribute__((unused)))
{
	struct vcpu *cpu = &vcpus[index];

	cpu->idt.valid = false;
	/* Linux is in real mode only after an INIT or a reset, which a plugin cannot see. */
	if (!(guest_register(cpu, REG_CR0) & CR0_PE))
		msr_reset_debug_store(cpu);
}

/* A guest that spins is waiting for its other CPU, whose thread may be waiting for this core. */
static void before_pause(unsigned int index, void *cookie __attribute__((unused)))
{
	if (++vcpus[index].pauses % PAUSES_PER_YIELD == 0)
		sched_yield();
}

/* At power-on, and on waking from suspend to RAM. The other CPUs are waiting for an INIT. */
static void before_reset_vector(unsigned int index, void *cookie __attribute__((unused)))
{
	if (guest_register(&vcpus[index], REG_CR0) & CR0_PE)
		return;
	for (int i = 0; i < MAX_VCPUS; i++)
		msr_reset_all(&vcpus[i]);
	chipset_unlock_firmware();
}

static void before_block_end(unsigned int index, void *cookie)
{
	struct vcpu *cpu = &vcpus[index];
	struct insn insn;

	if (!cpu->jobs)
		return;
	insn = insn_in_page(cpu, cookie);
	cpu->block_end = insn;
	if (insn.kind == INSN_IRET && cpu->jobs & JOBS_FOLLOWING_FLOW)
		flow_before_iret(cpu);
	if (insn_is_branch(insn) && cpu->jobs & JOB_COUNT)
		counters_add(cpu, EVENT_BRANCH, ring_of_code(insn.address), 1);
}

/*
 * Linux puts an INT3 over an instruction while it patches it. QEMU 7.2 can keep a translation of
 * that INT3 after it has gone:
 *
 *   CPU 0                                   CPU 1
 *   writes the INT3
 *                                           begins to translate, and reads the INT3
 *   writes the new instruction
 *                                           caches the block, and runs the INT3
 *
 * Linux no longer expects that INT3, and oopses. So check that it is still in memory, and have the
 * code translated again if it is not.
 */
static void before_kernel_interrupt(unsigned int index, void *cookie)
{
	struct vcpu *cpu = &vcpus[index];
	struct insn insn = insn_of(cpu, cookie);
	u8 opcode;

	if (insn_end(insn) == (u64)insn.address + 1 && guest_peek(cpu, insn.address, &opcode, 1) &&
	    opcode != OPCODE_INT3) {
		guest_flush_translations(cpu);
		guest_resume_at(cpu, (uintptr_t)__builtin_return_address(0), insn.address);
	}
	before_block_end(index, cookie);
}

/* Out of line, so that a block with no job costs one test and no stack frame. */
static __attribute__((noinline)) void do_jobs(struct vcpu *cpu, struct block block)
{
	unsigned int instructions = block.instructions;

	find_code_page(cpu);
	block.address = relocate(cpu, block.address);
	/* QEMU runs a REP as several blocks. */
	if (cpu->block_end.kind == INSN_REP && cpu->block_end.address == block.address)
		instructions = 0;

	if (cpu->jobs & JOB_PATCH_RESULTS)
		patch_results(cpu);
	if (cpu->jobs & JOBS_FOLLOWING_FLOW)
		flow_enter_block(cpu, block.address);
	if (cpu->jobs & JOB_STEP)
		step_begin(cpu, block.address);
	if (cpu->jobs & JOB_COUNT)
		counters_add(cpu, EVENT_INSTRUCTION, ring_of_code(block.address), instructions);
	if (cpu->jobs & JOB_COUNT_NETBURST)
		netburst_add_instructions(cpu, ring_of_code(block.address), instructions);
	if (cpu->jobs & (JOB_PMI_SKID | JOB_PMI_METER))
		pmi_enter_block(cpu, instructions);
	cpu->block_end.kind = INSN_PLAIN;
}

static void before_block(unsigned int index, void *cookie)
{
	if (vcpus[index].jobs)
		do_jobs(&vcpus[index], (union cookie){ .pointer = cookie }.block);
}

static void after_access(unsigned int index, u32 info, u64 address,
			 void *cookie __attribute__((unused)))
{
	u32 kind = info >> QEMU_ACCESS_KIND_SHIFT;

	if (vcpus[index].jobs & JOB_STEP)
		step_access(&vcpus[index], address, kind & QEMU_LOAD, kind & QEMU_STORE);
}

static qemu_exec_callback *callback_for(struct insn insn)
{
	bool privileged = ring_of_code(insn.address) == RING_KERNEL;

	switch (insn.kind) {
	case INSN_PLAIN:
		return NULL;
	case INSN_CPUID:
		return before_cpuid_or_rdmsr;
	case INSN_RDMSR:
		return privileged ? before_cpuid_or_rdmsr : NULL;
	case INSN_WRMSR:
		return privileged ? before_wrmsr : NULL;
	case INSN_RDPMC:
		return before_rdpmc;
	case INSN_PTWRITE:
		return config.pt_of_first_cpu.features & PT_HAS_PTWRITE ? before_ptwrite : NULL;
	case INSN_CMPXCHG8B:
		return qemu_has_cmpxchg8b_bug() ? before_cmpxchg8b : NULL;
	case INSN_LIDT:
		return before_lidt;
	case INSN_PAUSE:
		return before_pause;
	case INSN_INT:
		return privileged ? before_kernel_interrupt : before_block_end;
	default:
		return before_block_end;
	}
}

static void hook(struct qemu_insn *handle, qemu_exec_callback *callback, struct insn insn)
{
	qemu_plugin_register_vcpu_insn_exec_cb(handle, callback, QEMU_CALLBACK_WRITES_REGISTERS,
					       (union cookie){ .insn = insn }.pointer);
}

static struct insn decode(const struct qemu_insn *handle)
{
	u8 bytes[QEMU_MAX_INSN_SIZE];
	size_t size = qemu_copy_insn(handle, bytes);

	return insn_decode(qemu_plugin_insn_vaddr(handle), bytes, size);
}

static void translate(struct qemu_block *block)
{
	size_t count = qemu_plugin_tb_n_insns(block);
	union cookie cookie = { .block = { qemu_plugin_tb_vaddr(block), count } };
	qemu_exec_callback *callback = NULL;

	qemu_plugin_register_vcpu_tb_exec_cb(block, before_block, QEMU_CALLBACK_WRITES_REGISTERS,
					     cookie.pointer);
	if (cookie.block.address == RESET_VECTOR)
		qemu_plugin_register_vcpu_tb_exec_cb(block, before_reset_vector,
						     QEMU_CALLBACK_WRITES_REGISTERS, NULL);
	if (count == 1 && step_is_in_use())
		qemu_plugin_register_vcpu_mem_cb(qemu_plugin_tb_get_insn(block, 0), after_access,
						 QEMU_CALLBACK_IGNORES_REGISTERS,
						 QEMU_LOAD | QEMU_STORE, NULL);
	for (size_t i = 0; i < count; i++) {
		struct qemu_insn *handle = qemu_plugin_tb_get_insn(block, i);
		struct insn insn = decode(handle);

		if (insn.kind == INSN_SYSCALL)
			pmi_end_boot();
		/* If CPUID or RDMSR ends its block, do_jobs() patches the results instead. */
		if (callback == before_cpuid_or_rdmsr)
			hook(handle, after_cpuid_or_rdmsr, insn);
		callback = callback_for(insn);
		if (callback)
			hook(handle, callback, insn);
	}
}

static void write_stats(void)
{
	FILE *out;

	if (!config.stats_file)
		return;
	out = fopen(config.stats_file, "w");
	if (out)
		stats_print(out, vcpus_total);
	if (!out || fclose(out))
		fprintf(stderr, "cannot write %s: %s\n", config.stats_file, strerror(errno));
}

int qemu_plugin_install(u64 id, const struct qemu_info *info, int argc, char **argv)
{
	if (!config_parse(argc, argv))
		return 1;
	if (info->max_cpus > MAX_VCPUS) {
		fprintf(stderr, "the virtual CPU has at most %d cores\n", MAX_VCPUS);
		return 1;
	}
	return !qemu_begin(id, info, translate, write_stats);
}
