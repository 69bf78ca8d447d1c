// SPDX-License-Identifier: GPL-2.0
/* The kernel gives our handler a 64-bit frame even in a 32-bit program, so all is converted. */
#include <string.h>

#include "base/guest.h"
#include "base/vdso_32.h"
#include "signals/catch.h"
#include "signals/frame_32.h"
#include "signals/masks.h"
#include "signals/stacks.h"

#define SIGRETURN_32	119
#define RT_SIGRETURN_32 173
#define HAS_XSTATE	1 /* in the flags of a context */
#define X87_REGISTERS	8
#define X87_SIZE	10

struct machine_32 {
	uint32_t gs, fs, es, ds, edi, esi, ebp, esp, ebx, edx, ecx, eax;
	uint32_t trap, error, eip, cs, eflags, esp_again, ss, fpstate, old_mask, cr2;
};

/* The layout of FSAVE, which comes just before that of FXSAVE. */
struct x87_state {
	uint32_t control, status, tags, ip, cs, data, ds;
	uint8_t registers[X87_REGISTERS][X87_SIZE];
	uint16_t status_again, magic;
};

struct plain_frame {
	uint32_t restorer, signal;
	struct machine_32 machine;
	char unused[sizeof(struct x87_state) + sizeof(struct _fpstate)];
	uint32_t upper_mask;
	uint8_t code[8];
};

struct info_frame {
	uint32_t restorer, signal, info_address, context_address;
	uint32_t info[32];
	uint32_t flags, link, stack, stack_flags, stack_size;
	struct machine_32 machine;
	uint32_t mask[2];
	uint8_t code[8];
};

/* Pointers and longs shrink, and the fields after them move. */
static void narrow_info(uint32_t to[32], const siginfo_t *info)
{
	const uint32_t *from = (const uint32_t *)info;
	bool is_specific = info->si_code > 0 && info->si_code < SI_KERNEL;
	int signal = info->si_signo;

	memcpy(to, from, 3 * sizeof(*to));
	memcpy(to + 3, from + 4, 3 * sizeof(*to));
	if (is_specific && signal == SIGCHLD) {
		to[6] = info->si_utime;
		to[7] = info->si_stime;
	} else if (is_specific || info->si_code == SI_SIGIO) {
		to[4] = from[6];
		to[5] = from[7];
	}
}

static struct machine_32 narrow_machine(const struct thread *thread, uint32_t fpstate,
					uint64_t mask)
{
	const struct context *context = &thread->held.context;
	const struct regs *regs = &thread->regs;
	uint16_t gs;

	__asm__ volatile("mov %%gs, %0" : "=r"(gs));
	return (struct machine_32){
		.gs = gs,
		.es = DATA_SELECTOR,
		.ds = DATA_SELECTOR,
		.edi = regs->rdi,
		.esi = regs->rsi,
		.ebp = regs->rbp,
		.esp = regs->rsp,
		.ebx = regs->rbx,
		.edx = regs->rdx,
		.ecx = regs->rcx,
		.eax = regs->rax,
		.trap = context->trap,
		.error = context->error,
		.eip = regs->rip,
		.cs = CODE_32_SELECTOR,
		.eflags = regs->rflags,
		.esp_again = regs->rsp,
		.ss = DATA_SELECTOR,
		.fpstate = fpstate,
		.old_mask = mask,
		.cr2 = context->cr2,
	};
}

/* FXSAVE tells only which registers are empty, and FSAVE also which are zero or special. */
static uint32_t full_tags(const struct _fpstate *state)
{
	enum {
		VALID,
		ZERO,
		SPECIAL,
		EMPTY
	};
	unsigned int top = state->swd >> 11 & 7;
	uint32_t tags = 0xffff0000;

	for (unsigned int i = 0; i < X87_REGISTERS; i++) {
		const struct _fpxreg *value = &state->_st[(i - top) % X87_REGISTERS];
		unsigned int exponent = value->exponent & 0x7fff, tag = SPECIAL;
		uint64_t digits;

		memcpy(&digits, value->significand, sizeof(digits));
		if (!(state->ftw >> i & 1))
			tag = EMPTY;
		else if (!exponent && !digits)
			tag = ZERO;
		else if (exponent && exponent != 0x7fff && digits >> 63)
			tag = VALID;
		tags |= tag << 2 * i;
	}
	return tags;
}

static bool push_fpstate(struct held_signal *held, uint64_t address, size_t size)
{
	const struct _fpstate *state = (const void *)held->fpstate;
	struct x87_state x87 = {
		.control = state->cwd | 0xffff0000,
		.status = state->swd | 0xffff0000,
		.tags = full_tags(state),
		.ip = state->rip,
		.cs = CODE_32_SELECTOR,
		.data = state->rdp,
		.ds = DATA_SELECTOR | 0xffff0000,
		.status_again = state->swd,
	};

	for (size_t i = 0; i < X87_REGISTERS; i++)
		memcpy(x87.registers[i], &state->_st[i], X87_SIZE);
	return guest_write(address, &x87, sizeof(x87)) &&
	       guest_write(address + sizeof(x87), state, size);
}

/* A handler's changes to the older layout count. The frame is of no more use, so they go in there.
 */
static bool merge_fpstate(uint64_t address)
{
	struct _fpstate state;
	struct x87_state x87;

	if (!guest_read(&x87, address, sizeof(x87)) ||
	    !guest_read(&state, address + sizeof(x87), sizeof(state)))
		return false;
	state.cwd = x87.control;
	state.swd = x87.status;
	state.ftw = 0;
	for (size_t i = 0; i < X87_REGISTERS; i++) {
		state.ftw |= ((x87.tags >> 2 * i & 3) != 3) << i;
		memcpy(&state._st[i], x87.registers[i], X87_SIZE);
	}
	return guest_write(address + sizeof(x87), &state, sizeof(state));
}

static bool push_plain(struct thread *thread, uint32_t sp, uint32_t restorer,
		       const struct machine_32 *machine, uint64_t mask)
{
	struct plain_frame frame = {
		.restorer = restorer ?: sp + offsetof(struct plain_frame, code),
		.signal = thread->holding,
		.machine = *machine,
		.upper_mask = mask >> 32,
		/* POP EAX; MOV EAX, number; INT 0x80 */
		.code = { 0x58, 0xb8, SIGRETURN_32, 0, 0, 0, 0xcd, 0x80 },
	};

	thread->regs.rdx = thread->regs.rcx = 0;
	return guest_write(sp, &frame, sizeof(frame));
}

static bool push_with_info(struct thread *thread, uint32_t sp, uint32_t restorer,
			   const struct machine_32 *machine, uint64_t mask)
{
	struct info_frame frame = {
		.restorer = restorer ?: sp + offsetof(struct info_frame, code),
		.signal = thread->holding,
		.info_address = sp + offsetof(struct info_frame, info),
		.context_address = sp + offsetof(struct info_frame, flags),
		.flags = thread->held.context.flags & HAS_XSTATE,
		.stack = (uintptr_t)thread->alternate.ss_sp,
		.stack_flags = thread->alternate.ss_flags,
		.stack_size = thread->alternate.ss_size,
		.machine = *machine,
		.mask = { mask, mask >> 32 },
		.code = { 0xb8, RT_SIGRETURN_32, 0, 0, 0, 0xcd, 0x80 },
	};

	narrow_info(frame.info, &thread->held.info);
	thread->regs.rdx = frame.info_address;
	thread->regs.rcx = frame.context_address;
	return guest_write(sp, &frame, sizeof(frame));
}

bool frame_push_32(struct thread *thread, const struct action *action, uint64_t mask)
{
	bool has_info = action->flags & SA_SIGINFO;
	size_t size = fpstate_size(thread->held.fpstate);
	uint64_t bottom, top = frame_top(thread, action, &bottom);
	uint32_t fpstate = ((top - size) & -64) - sizeof(struct x87_state);
	uint32_t sp = fpstate - (has_info ? sizeof(struct info_frame) : sizeof(struct plain_frame));
	uint32_t restorer = action->flags & FLAG_RESTORER ? action->restorer
			    : has_info			  ? vdso_32.rt_sigreturn
							  : vdso_32.sigreturn;
	struct machine_32 machine = narrow_machine(thread, fpstate, mask);
	struct regs before = thread->regs;

	/* As just after a call. */
	sp = ((sp + sizeof(uint32_t)) & -16) - sizeof(uint32_t);
	if (sp < bottom || !push_fpstate(&thread->held, fpstate, size) ||
	    !(has_info ? push_with_info : push_plain)(thread, sp, restorer, &machine, mask)) {
		thread->regs = before;
		return false;
	}
	thread->regs.rsp = sp;
	thread->regs.rax = thread->holding;
	return true;
}

static bool widen_machine(const struct machine_32 *machine, struct context *context)
{
	context->regs = (struct regs){
		.rdi = machine->edi,
		.rsi = machine->esi,
		.rbp = machine->ebp,
		.rbx = machine->ebx,
		.rdx = machine->edx,
		.rax = machine->eax,
		.rcx = machine->ecx,
		.rsp = machine->esp,
		.rip = machine->eip,
		.rflags = machine->eflags,
	};
	context->cs = machine->cs | 3;
	context->fpstate = machine->fpstate ? machine->fpstate + sizeof(struct x87_state) : 0;
	return !machine->fpstate || merge_fpstate(machine->fpstate);
}

/* The restorer is off the stack, and for a plain frame so is the signal. */
bool frame_pop_32(const struct thread *thread, bool has_info, struct context *context)
{
	struct plain_frame plain;
	struct info_frame frame;

	*context = (struct context){ .stack = thread->alternate };
	if (!has_info) {
		if (!guest_read(&plain, thread->regs.rsp - 2 * sizeof(uint32_t), sizeof(plain)))
			return false;
		context->mask = plain.machine.old_mask | (uint64_t)plain.upper_mask << 32;
		return widen_machine(&plain.machine, context);
	}
	if (!guest_read(&frame, thread->regs.rsp - sizeof(uint32_t), sizeof(frame)))
		return false;
	context->mask = frame.mask[0] | (uint64_t)frame.mask[1] << 32;
	context->stack =
		(stack_t){ (void *)(uintptr_t)frame.stack, frame.stack_flags, frame.stack_size };
	return widen_machine(&frame.machine, context);
}
