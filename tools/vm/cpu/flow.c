// SPDX-License-Identifier: GPL-2.0
/*
 * Works out each branch, interrupt and exception, and passes it to BTS and PT.
 *
 * QEMU tells a plugin when an instruction begins, but not how it ends, and says nothing of
 * interrupts. So a branch is saved in cpu->block_end as it begins, and the next block to start
 * shows where it went. That block is either the branch's target or a handler from the IDT. For a
 * handler, the interrupt frame on the stack shows whether the branch completed first.
 */
#include "flow.h"

#include "bts.h"
#include "guest.h"
#include "vcpu.h"

#define VECTOR_DEBUG  1
#define VECTOR_NMI    2
#define NR_EXCEPTIONS 32

/* #DF, #TS, #NP, #SS, #GP, #PF and #AC */
#define VECTORS_WITH_ERROR_CODE (BIT(8) | BIT(10) | BIT(11) | BIT(12) | BIT(13) | BIT(14) | BIT(17))

static enum ring ring_of_frame(const struct frame *frame)
{
	return frame->cs & 3 ? RING_USER : RING_KERNEL;
}

/* Outside long mode a frame has 4-byte words, and holds ESP only if the ring changes. */
static bool read_frame(struct vcpu *cpu, const char *what, u64 address, struct frame *frame)
{
	u32 words[3], user_stack;

	if (!kernel_is_32_bit)
		return guest_read(cpu, what, address, frame, sizeof(*frame));
	if (!guest_read(cpu, what, address, words, sizeof(words)))
		return false;
	*frame = (struct frame){ words[0], (u16)words[1], words[2], address + sizeof(words) };
	if (ring_of_frame(frame) == RING_KERNEL)
		return true;
	if (!guest_read(cpu, what, frame->rsp, &user_stack, sizeof(user_stack)))
		return false;
	frame->rsp = user_stack;
	return true;
}

/* Where the frame is, past any error code, when a handler begins with the stack at @rsp. */
static u64 frame_address(int vector, u64 rsp)
{
	/* The CPU aligns the stack to 16 bytes, and the frame has five words. */
	if (!kernel_is_32_bit)
		return rsp | 8;
	return vector < NR_EXCEPTIONS && BIT(vector) & VECTORS_WITH_ERROR_CODE ? rsp + sizeof(u32)
									       : rsp;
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

/*
 * Reports the branch in cpu->block_end, which went to @target. @frame is the frame of an interrupt
 * or exception that came right after it, or NULL.
 */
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

	/* Take the ring from the source: a wild jump to a kernel address stays in user mode. */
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

/*
 * True if an IRET led here. If an NMI comes before a handler's first instruction, its IRET returns
 * to the start of that handler, which must not be taken for a second interrupt.
 */
static bool returned_to(const struct vcpu *cpu, u64 rip, u64 rsp)
{
	return cpu->block_end.kind == INSN_IRET && cpu->iret_target.rip == rip &&
	       cpu->iret_target.rsp == rsp;
}

/* Reports the transfers that led to @handler, oldest first. @rsp is the handler's stack. */
/* NOLINTNEXTLINE(misc-no-recursion): one level for each event that is pending at once */
static void enter_handler(struct vcpu *cpu, int vector, u64 handler, u64 rsp)
{
	struct transfer event = { .to = handler, .to_ring = RING_KERNEL, .is_event = true };
	struct insn last = cpu->block_end;
	struct frame frame;
	int earlier_vector;

	if (!read_frame(cpu, "an interrupt frame", frame_address(vector, rsp), &frame))
		return;
	event.to_32_bit_code = kernel_is_32_bit;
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
	if (read_frame(cpu, "an IRET frame", guest_register(cpu, REG_RSP), &cpu->iret_target))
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
