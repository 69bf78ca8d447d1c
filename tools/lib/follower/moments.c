// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <asm/ldt.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>

#include "base/procfs.h"
#include "capture/remote.h"
#include "follower/moments.h"
#include "follower/report.h"
#include "follower/tracee.h"

#define LONG_MODE_CS 0x33

/* The kernel's own results for a call that a stop has interrupted. */
#define ERESTARTSYS	      512
#define ERESTART_RESTARTBLOCK 516

#ifdef __x86_64__
#define REGISTER(long_name, short_name) regs.long_name
#else
#define REGISTER(long_name, short_name) (unsigned long)regs.short_name
#endif

static const uint8_t arguments_64[] = { DSTRACE_REG_DI,	    DSTRACE_REG_SI, DSTRACE_REG_DX,
					DSTRACE_REG_R8 + 2, DSTRACE_REG_R8, DSTRACE_REG_R8 + 1 };
static const uint8_t arguments_32[] = { DSTRACE_REG_BX, DSTRACE_REG_CX, DSTRACE_REG_DX,
					DSTRACE_REG_SI, DSTRACE_REG_DI, DSTRACE_REG_BP };

static void take_call(struct dstrace_log_moment *moment, int number)
{
	bool is_32_bit = moment->flags & DSTRACE_MOMENT_F_32_BIT;
	int error = -(int)moment->registers[DSTRACE_REG_AX];

	if (number < 0 ||
	    (error != EINTR && (error < ERESTARTSYS || error > ERESTART_RESTARTBLOCK)))
		return;
	moment->call = number + 1;
	moment->register_mask &= ~(1 << DSTRACE_REG_AX);
	for (size_t i = 0; i < ARRAY_SIZE(moment->arguments); i++)
		moment->arguments[i] =
			moment->registers[(is_32_bit ? arguments_32 : arguments_64)[i]];
}

static uint64_t segment_base(pid_t tid, unsigned long selector)
{
	struct user_desc segment = {};

	ptrace(PTRACE_GET_THREAD_AREA, tid, selector >> 3, &segment);
	return segment.base_addr;
}

/* The C library keeps a thread's own data at the top of its stack, but not the first thread's. */
static bool take_registers(const struct task *task, struct dstrace_log_moment *moment)
{
	struct user_regs_struct regs;
	__u64 *to = moment->registers, thread_data;
	bool is_32_bit;

	if (ptrace(PTRACE_GETREGS, task->tid, NULL, &regs))
		return false;
	is_32_bit = REGISTER(cs, xcs) != LONG_MODE_CS;
	to[DSTRACE_REG_AX] = REGISTER(rax, eax);
	to[DSTRACE_REG_BX] = REGISTER(rbx, ebx);
	to[DSTRACE_REG_CX] = REGISTER(rcx, ecx);
	to[DSTRACE_REG_DX] = REGISTER(rdx, edx);
	to[DSTRACE_REG_SI] = REGISTER(rsi, esi);
	to[DSTRACE_REG_DI] = REGISTER(rdi, edi);
	to[DSTRACE_REG_BP] = REGISTER(rbp, ebp);
	to[DSTRACE_REG_SP] = REGISTER(rsp, esp);
	to[DSTRACE_REG_IP] = REGISTER(rip, eip);
	to[DSTRACE_REG_FLAGS] = REGISTER(eflags, eflags);
	thread_data = is_32_bit ? segment_base(task->tid, REGISTER(gs, xgs)) : 0;
#ifdef __x86_64__
	if (!is_32_bit) {
		const uint64_t numbered[] = { regs.r8,	regs.r9,  regs.r10, regs.r11,
					      regs.r12, regs.r13, regs.r14, regs.r15 };

		memcpy(to + DSTRACE_REG_R8, numbered, sizeof(numbered));
		thread_data = regs.fs_base;
	}
#endif
	for (size_t i = 0; is_32_bit && i < DSTRACE_REG_R8; i++)
		to[i] = (uint32_t)to[i];
	moment->flags = is_32_bit ? DSTRACE_MOMENT_F_32_BIT : 0;
	moment->register_mask = registers_of_mode(is_32_bit);
	if (moment->occasion == DSTRACE_AT_LOOK && remote_inner_id(task->tid))
		moment->flags |= DSTRACE_MOMENT_F_NESTED;
	moment->stack_top =
		task->tid == task->process->pid ? remote_stack_top(task->tid) : thread_data;
	if (moment->occasion == DSTRACE_AT_LOOK)
		take_call(moment, REGISTER(orig_rax, orig_eax));
	return true;
}

static void log_piece(void *task, struct dstrace_log_header *piece)
{
	report_record(task, piece);
}

static void log_moment(struct task *task, struct dstrace_log_moment *moment)
{
	if (!task->id || follower.ending || !take_registers(task, moment))
		return;
	capture_remote(task->tid, moment, log_piece, task);
	moment->header = (struct dstrace_log_header)LOG_HEADER(DSTRACE_LOG_MOMENT, *moment);
	report_record(task, &moment->header);
}

int moments_ask_look(uint32_t id)
{
	for (size_t i = 0; i < follower.tasks.count; i++) {
		struct task *task = follower.tasks.at[i];

		if (task->id != id)
			continue;
		task->looks = task->waits || !ptrace(PTRACE_INTERRUPT, task->tid, NULL, NULL);
		return task->looks ? 0 : -errno;
	}
	return -ESRCH;
}

void moments_answer_look(struct task *task)
{
	if (!task->looks)
		return;
	task->looks = false;
	log_moment(task, &(struct dstrace_log_moment){ .occasion = DSTRACE_AT_LOOK });
	/* Unlike the pacer's stops these are few, so the call can be restarted at each. */
	if (task->status == (PTRACE_EVENT_STOP << 16 | W_STOPCODE(SIGTRAP)) && !task->listens)
		tracee_restart_call(task->tid);
}

static void log_last_look(struct task *task, int signal)
{
	log_moment(task,
		   &(struct dstrace_log_moment){ .occasion = DSTRACE_AT_LOOK, .signal = signal });
}

static bool can_be_fault(int signal)
{
	return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
	       signal == SIGTRAP;
}

void moments_signal(struct task *task, int signal, bool is_fatal)
{
	struct dstrace_log_moment moment = { .signal = signal };
	siginfo_t info;

	if (asks_to_end(signal, true) && status_has_signal(task->tid, "SigCgt:", signal) &&
	    task->handled_looks++ < DSTRACE_MAX_HANDLED_LOOKS)
		log_last_look(task, signal);
	if ((!is_fatal && !can_be_fault(signal)) ||
	    ptrace(PTRACE_GETSIGINFO, task->tid, NULL, &info) || (!is_fatal && info.si_code <= 0))
		return;
	task->faults += !is_fatal;
	moment.occasion = is_fatal ? DSTRACE_AT_FATAL : DSTRACE_AT_FAULT;
	moment.faults = task->faults;
	moment.code = info.si_code;
	moment.address = info.si_code > 0 ? (uintptr_t)info.si_addr : 0;
	log_moment(task, &moment);
}

void moments_exit(struct task *task)
{
	struct dstrace_log_moment moment = { LOG_HEADER(DSTRACE_LOG_MOMENT, moment),
					     .occasion = DSTRACE_AT_EXIT };
	unsigned long status = task->status;

	if (WIFSTOPPED(task->status)) {
		if (ptrace(PTRACE_GETEVENTMSG, task->tid, NULL, &status))
			return;
		if (asks_to_end(status, false))
			log_last_look(task, status);
	}
	moment.status = status;
	if (task->process->users == 1)
		report_record(task, &moment.header);
}
