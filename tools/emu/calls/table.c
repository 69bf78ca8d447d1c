// SPDX-License-Identifier: GPL-2.0
/* The system calls that the translator must know of. All others go to the kernel as they are. */
#include "calls/table.h"
#include "base/guest.h"
#include "base/notes.h"
#include "base/vdso_32.h"
#include "calls/clone.h"
#include "calls/exec.h"
#include "calls/kill.h"
#include "calls/limits.h"
#include "calls/limits_locked.h"
#include "calls/memory.h"
#include "calls/prctl.h"
#include "calls/proc.h"
#include "calls/proc_listing.h"
#include "calls/ptrace.h"
#include "calls/seccomp.h"
#include "calls/signal_calls.h"
#include "calls/waits.h"
#include "signals/cut.h"
#include "signals/leave.h"
#include "signals/moments.h"
#include "signals/parting.h"

#define NONE	     (-1)
#define NUMBER_COUNT 512

static long call_unsupported(struct call *call)
{
	leave(call->thread, MISS_SYSTEM_CALL);
}

static const struct row {
	int16_t number_64;
	int16_t number_32;
	call_handler *handler;
} rows[] = {
	{ SYS_rt_sigaction, 174, call_rt_sigaction },
	{ NONE, 67, call_old_sigaction },
	{ NONE, 48, call_old_signal },
	{ SYS_rt_sigprocmask, 175, call_rt_sigprocmask },
	{ NONE, 126, call_old_sigprocmask },
	{ NONE, 68, call_unsupported }, /* sgetmask */
	{ NONE, 69, call_unsupported }, /* ssetmask */
	{ SYS_kill, 37, call_kill },
	{ SYS_sigaltstack, 186, call_sigaltstack },
	{ SYS_rt_sigreturn, 173, call_rt_sigreturn },
	{ NONE, 119, call_old_sigreturn },

	{ SYS_rt_sigsuspend, 179, call_rt_sigsuspend },
	{ NONE, 72, call_old_sigsuspend },
	{ SYS_ppoll, 309, call_ppoll },
	{ NONE, 414, call_ppoll },
	{ SYS_pselect6, 308, call_pselect },
	{ NONE, 413, call_pselect },
	{ SYS_io_pgetevents, 385, call_pselect },
	{ NONE, 416, call_pselect },
	{ SYS_epoll_pwait, 319, call_epoll_pwait },
	{ SYS_epoll_pwait2, 441, call_epoll_pwait },
	{ SYS_io_uring_enter, 426, call_io_uring_enter },
	{ SYS_rt_sigtimedwait, 177, call_sigtimedwait },
	{ NONE, 421, call_sigtimedwait },

	{ SYS_mmap, 192, call_mmap },
	{ NONE, 90, call_old_mmap },
	{ SYS_munmap, 91, call_munmap },
	{ SYS_mprotect, 125, call_mprotect },
	{ SYS_pkey_mprotect, 380, call_mprotect },
	{ SYS_mremap, 163, call_mremap },
	{ SYS_madvise, 219, call_madvise },
	{ SYS_remap_file_pages, 257, call_remap_file_pages },
	{ SYS_shmat, 397, call_shmat },
	{ SYS_shmdt, 398, call_shmdt },
	{ NONE, 117, call_ipc },

	{ SYS_fork, 2, call_fork },
	{ SYS_vfork, 190, call_vfork },
	{ SYS_clone, 120, call_clone },
	{ SYS_clone3, 435, call_clone3 },
	{ SYS_exit, 1, call_exit },
	{ SYS_exit_group, 252, call_exit_group },
	{ SYS_rseq, 386, call_rseq },
	{ SYS_execve, 11, call_execve },
	{ SYS_execveat, 358, call_execveat },

	{ SYS_prlimit64, 340, call_prlimit },
	{ SYS_setrlimit, 75, call_setrlimit },
	{ SYS_getrlimit, 191, call_getrlimit },
	{ NONE, 76, call_old_getrlimit },
	{ SYS_brk, 45, call_brk },
	{ SYS_mlockall, 152, call_mlockall },
	{ SYS_prctl, 172, call_prctl },
	{ SYS_arch_prctl, NONE, call_arch_prctl },
	{ SYS_seccomp, 354, call_seccomp },
	{ SYS_ptrace, 26, call_ptrace },

	{ SYS_readlink, 85, call_readlink },
	{ SYS_readlinkat, 305, call_readlinkat },
	{ SYS_stat, 106, call_with_path },
	{ NONE, 195, call_with_path },
	{ SYS_access, 33, call_with_path },
	{ SYS_newfstatat, 300, call_fstatat },
	{ SYS_faccessat2, 439, call_fstatat },
	{ SYS_faccessat, 307, call_faccessat },
	{ SYS_statx, 383, call_statx },
	{ SYS_open, 5, call_open },
	{ SYS_creat, 8, call_creat },
	{ SYS_openat, 295, call_openat },
	{ SYS_openat2, 437, call_openat2 },
	{ SYS_read, 3, call_read },
	{ SYS_readv, 145, call_readv },
	{ SYS_pread64, 180, call_pread },
	{ SYS_lseek, 19, call_lseek },
	{ NONE, 140, call_llseek },
	{ SYS_write, 4, call_write },
	{ SYS_writev, 146, call_write },
	{ SYS_pwrite64, 181, call_write },
	{ SYS_pwritev, 334, call_write },
	{ SYS_pwritev2, 379, call_write },
};

/* By whether a call is i386's, and its number: 1 more than its row, or 0. */
static uint8_t row_of[2][NUMBER_COUNT];

void calls_prepare(void)
{
	for (size_t i = 0; i < sizeof(rows) / sizeof(*rows); i++) {
		if (rows[i].number_64 != NONE)
			row_of[false][rows[i].number_64] = i + 1;
		if (rows[i].number_32 != NONE)
			row_of[true][rows[i].number_32] = i + 1;
	}
}

static long dispatch(struct call *call)
{
	uint32_t number = call->number;
	size_t row = number < NUMBER_COUNT ? row_of[call->compat][number] : 0;
	call_handler *handler = row ? rows[row - 1].handler : NULL;

	if (call->thread->strict)
		strict_check(call);
	if (!handler)
		return call_kernel(call);
	/* A 64-bit program can make i386's calls too, but the handlers expect a 32-bit one then. */
	if (call->compat && space.wide && handler != call_exit && handler != call_exit_group)
		return call_unsupported(call);
	return handler(call);
}

void calls_make(struct thread *thread, bool compat, unsigned int length)
{
	struct regs *regs = &thread->regs;
	struct call call = {
		.thread = thread,
		.compat = compat,
		.number = regs->rax,
		.args = { regs->rdi, regs->rsi, regs->rdx, regs->r10, regs->r8, regs->r9 },
		.resume = regs->rip + length,
	};
	const uint32_t narrow[] = {
		regs->rbx, regs->rcx, regs->rdx, regs->rsi, regs->rdi, regs->rbp
	};
	long result;

	for (size_t i = 0; compat && i < 6; i++)
		call.args[i] = narrow[i];
	if (vdso_32.fast_call && regs->rip == vdso_32.fast_call) {
		guest_read(&call.args[5], regs->rsp, sizeof(uint32_t));
		call.resume += INT_80_LENGTH;
	}
	if (shared_load(&thread->process->parting_signal))
		parting_join(thread);
	journal_enter_kernel(thread, NOTE_TRAP);
	moment_enter_call(thread, call.number, call.args, call.resume);
	result = dispatch(&call);
	if (cut_start_again(thread, result))
		result = CALL_ABORTED;
	thread->was_interrupted = result == CALL_ABORTED || result == -EINTR;
	moment_leave_call(thread);
	if (result != CALL_ABORTED)
		thread->cut = CUT_NONE;
	if (result != CALL_ABORTED && result != CALL_REPLACED)
		call_complete(&call, regs, result);
	if (call.must_leave)
		leave(thread, MISS_NO_MEMORY);
}
