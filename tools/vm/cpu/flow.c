// SPDX-License-Identifier: GPL-2.0
/*
 * QEMU tells a plugin when an instruction begins, but not how it ends, and says
 * nothing of interrupts. So a branch is noted as it begins, in cpu->block_end,
 * and the next block to start shows what came of it. That block is either the
 * branch's target or a handler from the IDT, and then the frame on the stack
 * shows how far the CPU had got.
 */
#include "flow.h"

#include "bts.h"
#include "guest.h"
#include "vcpu.h"

#define VECTOR_DEBUG  1
#define VECTOR_NMI    2
#define NR_EXCEPTIONS 32

static enum ring ring_of_frame(const struct frame *frame)
{
	return frame->cs & 3 ? RING_USER : RING_KERNEL;
}

/* A fault undoes its instruction. QEMU raises #DB between instructions, whatever the cause. */
static bool is_fault(int vector)
{
	return vector < NR_EXCEPTIONS && vector != VECTOR_DEBUG && vector != VECTOR_NMI;
}

static void report(struct vcpu *cpu, const struct transfer *transfer)
{
	if (cpu->jobs & JOB_BTS && !transfer->falls_through)
		bts_store(cpu, transfer);
	if (cpu->jobs & JOB_PT)
		pt_transfer(cpu, transfer);
}

/* cpu->block_end led to @target. @frame is that of an event that came next, or NULL. */
static void complete_branch(struct vcpu *cpu, u64 target, const struct frame *frame)
{
	struct insn branch = cpu->block_end;
	struct transfer transfer = { .from = branch.address, .to = target, .insn = branch };

	if (cpu->jobs & JOB_STEP)
		step_arrive(cpu, target, frame);
	if (branch.kind == INSN_WRITE_CR3 && cpu->jobs & JOB_PT)
		pt_cr3_written(cpu, target);
	if (!insn_is_branch(branch))
		return;

	/* Not by the target's address: a wild jump into the kernel's half changes no ring. */
	transfer.from_ring = transfer.to_ring = ring_of_code(branch.address);

	switch (branch.kind) {
	case INSN_CONDITIONAL:
		transfer.falls_through = target == insn_end(branch);
		break;
	case INSN_CONDITIONAL_TO_NEXT:
		transfer.falls_through =
			!insn_was_taken(branch, frame ? frame->rflags : guest_rflags(cpu),
					guest_register(cpu, REG_RCX));
		break;
	case INSN_SYSCALL:
		transfer.to_ring = RING_KERNEL;
		break;
	case INSN_SYSRET:
		transfer.to_ring = RING_USER;
		break;
	case INSN_IRET:
		transfer.to_ring = ring_of_frame(&cpu->iret_target);
		break;
	case INSN_INT:
		return;
	default:
		break;
	}
	if (insn_is_far(branch))
		transfer.to_32_bit_code =
			is_32_bit_selector(frame ? frame->cs : guest_register(cpu, REG_CS));
	report(cpu, &transfer);
}

/* An IRET lands on a handler if an NMI came before that handler's first instruction. */
static bool returned_to(const struct vcpu *cpu, u64 rip, u64 rsp)
{
	return cpu->block_end.kind == INSN_IRET && cpu->iret_target.rip == rip &&
	       cpu->iret_target.rsp == rsp;
}

/* Reports how the CPU came to stand at @handler with stack @rsp, oldest transfer first. */
/* NOLINTNEXTLINE(misc-no-recursion): one level for each event that is pending at once */
static void enter_handler(struct vcpu *cpu, int vector, u64 handler, u64 rsp)
{
	struct transfer event = { .to = handler, .to_ring = RING_KERNEL, .is_event = true };
	struct insn last = cpu->block_end;
	struct frame frame;
	int earlier_vector;

	/* The CPU aligns the stack to 16 bytes, then pushes five words and perhaps an error code.
	 */
	if (!guest_read(cpu, "an interrupt frame", rsp | 8, &frame, sizeof(frame)))
		return;
	event.from = frame.rip;
	event.from_ring = ring_of_frame(&frame);
	earlier_vector = event.from_ring == RING_KERNEL ? idt_vector_at(cpu, frame.rip) : NO_VECTOR;

	if (earlier_vector != NO_VECTOR && !returned_to(cpu, frame.rip, frame.rsp)) {
		enter_handler(cpu, earlier_vector, frame.rip, frame.rsp);
	} else if (last.kind == INSN_INT) {
		event.from = last.address;
		event.insn = last;
		complete_branch(cpu, frame.rip, &frame);
	} else if (!is_fault(vector) || frame.rip != (u64)last.address) {
		complete_branch(cpu, frame.rip, &frame);
	}

	report(cpu, &event);
	if (vector == VECTOR_NMI)
		pmi_enter_nmi(cpu, &frame);
}

void flow_before_iret(struct vcpu *cpu)
{
	if (guest_read(cpu, "an IRET frame", guest_register(cpu, REG_RSP), &cpu->iret_target,
		       sizeof(cpu->iret_target)))
		pmi_before_iret(cpu, &cpu->iret_target);
}

void flow_enter_block(struct vcpu *cpu, u64 address)
{
	int vector = idt_vector_at(cpu, address);

	if (vector != NO_VECTOR) {
		u64 rsp = guest_register(cpu, REG_RSP);

		if (!returned_to(cpu, address, rsp)) {
			enter_handler(cpu, vector, address, rsp);
			return;
		}
	}
	complete_branch(cpu, address, NULL);
}
