// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/guest.h"
#include "base/thread.h"
#include "capture/capture.h"
#include "signals/moments.h"

static bool read_guest(void *context __attribute__((unused)), uint64_t address, void *to,
		       size_t size)
{
	return guest_read(to, address, size);
}

static void log_record(void *tracer, struct dstrace_log_header *record)
{
	tracer_log(space.pool, tracer, record->type, record, record->size);
}

static void take_registers(struct dstrace_log_moment *moment, const struct thread *thread)
{
	const struct regs *regs = &thread->regs;
	const uint64_t first[] = { regs->rax, regs->rbx, regs->rcx, regs->rdx, regs->rsi,
				   regs->rdi, regs->rbp, regs->rsp, regs->rip, regs->rflags };
	const uint64_t *numbered = &regs->r8;

	for (size_t i = 0; i < DSTRACE_REG_R8; i++)
		moment->registers[i] = guest_word(first[i]);
	for (size_t i = 0; space.wide && i < DSTRACE_REG_COUNT - DSTRACE_REG_R8; i++)
		moment->registers[DSTRACE_REG_R8 + i] = numbered[i];
	moment->register_mask = registers_of_mode(!space.wide);
	moment->flags = (space.wide ? 0 : DSTRACE_MOMENT_F_32_BIT) |
			(thread->tracer->nested ? DSTRACE_MOMENT_F_NESTED : 0);
	moment->stack_top = thread->stack_top;
}

static void log_with_stack(struct thread *thread, struct dstrace_log_moment *moment)
{
	capture_moment(&(struct capture){ read_guest, log_record, thread->tracer }, moment);
	tracer_log(space.pool, thread->tracer, DSTRACE_LOG_MOMENT, &moment->header,
		   sizeof(*moment));
}

void moment_log(struct thread *thread, enum dstrace_occasion occasion)
{
	struct dstrace_log_moment moment = { .occasion = occasion };
	const siginfo_t *info = &thread->held.info;

	take_registers(&moment, thread);
	thread->faults += occasion == DSTRACE_AT_FAULT;
	moment.faults = thread->faults;
	if (occasion == DSTRACE_AT_FAULT || occasion == DSTRACE_AT_FATAL) {
		moment.signal = thread->holding;
		moment.code = info->si_code;
		moment.address = info->si_code > 0 ? (uintptr_t)info->si_addr : 0;
	}
	log_with_stack(thread, &moment);
}

void moment_log_look(struct thread *thread, int signal)
{
	struct dstrace_log_moment moment = {};

	if (thread->was_interrupted && thread->in_kernel)
		moment = thread->tracer->in_call;
	else
		take_registers(&moment, thread);
	moment.occasion = DSTRACE_AT_LOOK;
	moment.signal = signal;
	log_with_stack(thread, &moment);
}

bool moment_log_blocked(struct thread *other, int signal)
{
	struct emu_tracer *tracer = other->tracer;
	uint32_t calls = shared_load(&tracer->calls);
	struct dstrace_log_moment moment = tracer->in_call;

	if (!(calls & 1))
		return false;
	moment.occasion = DSTRACE_AT_LOOK;
	moment.signal = signal;
	capture_moment(&(struct capture){ read_guest, log_record, tracer }, &moment);
	if (shared_load(&tracer->calls) != calls)
		return false;
	tracer_log(space.pool, tracer, DSTRACE_LOG_MOMENT, &moment.header, sizeof(moment));
	return true;
}

static void answer(struct thread *thread)
{
	int signal = shared_load(&thread->process->parting_signal);

	if (!__atomic_exchange_n(&thread->tracer->look_due, false, __ATOMIC_SEQ_CST) ||
	    (signal && !begin_parting(thread)))
		return;
	moment_log_look(thread, signal);
	if (signal)
		shared_store(&thread->parting, PARTING_DONE);
}

/* A thread that is on its way back into a call, as after an attach, is better seen in there. */
void moment_answer_look(struct thread *thread)
{
	const uint16_t syscall = 0x050f, int_80 = 0x80cd;
	uint16_t next = 0;

	guest_read(&next, thread->regs.rip, sizeof(next));
	if (next != syscall && next != int_80)
		answer(thread);
}

void moment_log_exit(struct thread *thread, int status, bool is_whole_process)
{
	struct dstrace_log_moment moment = { .occasion = DSTRACE_AT_EXIT, .status = status };

	for_each_thread(other) {
		if (!is_whole_process && other != thread && thread_is_traced(other) &&
		    other->tracer->pid == thread->tracer->pid)
			return;
	}
	if (thread->tracer)
		tracer_log(space.pool, thread->tracer, DSTRACE_LOG_MOMENT, &moment.header,
			   sizeof(moment));
}

/* As the kernel would show it: past the instruction, which has spoilt these registers. */
void moment_enter_call(struct thread *thread, long number, const uint64_t args[6], uint64_t resume)
{
	const uint32_t spoilt = 1 << DSTRACE_REG_CX | 1 << (DSTRACE_REG_R8 + 3);
	struct emu_tracer *tracer = thread->tracer;
	struct dstrace_log_moment *moment = &tracer->in_call;

	/* Pairs with the fence in peek_at_call(): who sees any of this also sees the even count. */
	__atomic_thread_fence(__ATOMIC_RELEASE);
	take_registers(moment, thread);
	moment->registers[DSTRACE_REG_IP] = resume;
	moment->register_mask &= ~(1 << DSTRACE_REG_AX | (space.wide ? spoilt : 0));
	moment->call = (uint32_t)number + 1ULL;
	for (size_t i = 0; i < 6; i++)
		moment->arguments[i] = args[i];
	__atomic_store_n(&tracer->calls, tracer->calls | 1, __ATOMIC_RELEASE);
}

void moment_leave_call(struct thread *thread)
{
	struct emu_tracer *tracer = thread->tracer;

	__atomic_store_n(&tracer->calls, tracer->calls + 1, __ATOMIC_RELEASE);
	if (thread->was_interrupted)
		answer(thread);
}
