// SPDX-License-Identifier: GPL-2.0
#include "stepper.h"

#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stddef.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../oracle/branch.h"

#define EXIT_SKIPPED 77
#define TRAP_FLAG    0x100
#define SYSCALL	     0x050f
#define PUSHF	     0x9c
/* In DR7: the first address is watched for stores to its four bytes. */
#define WATCH_STORES 0xd0001
/* And the second is a breakpoint. */
#define BREAK 0x4

#define DEBUG_REGISTER(n) offsetof(struct user, u_debugreg[n])

static void request(enum __ptrace_request what, pid_t pid, uint64_t address, uint64_t data)
{
	if (ptrace(what, pid, address, data))
		err(1, "ptrace request %d", what);
}

/* Returns the code of a SIGTRAP that is ours, or keeps the signal for the subject and returns 0. */
static int resume(struct stepper *stepper, enum __ptrace_request how)
{
	siginfo_t info;
	int status;

	request(how, stepper->pid, 0, stepper->signal);
	if (waitpid(stepper->pid, &status, __WALL) < 0 || !WIFSTOPPED(status))
		errx(1, "the subject has ended, with status %#x", status);
	request(PTRACE_GETSIGINFO, stepper->pid, 0, (uintptr_t)&info);
	stepper->signal = info.si_signo;
	if (info.si_signo != SIGTRAP || info.si_code == SI_KERNEL ||
	    (how == PTRACE_CONT && info.si_code != TRAP_HWBKPT))
		return 0;
	stepper->signal = 0;
	return info.si_code;
}

void stepper_start(struct stepper *stepper, char *const command[], uint64_t watched)
{
	int in[2], out[2];

	if (pipe2(in, O_CLOEXEC) || pipe2(out, O_CLOEXEC))
		err(1, "pipe");
	*stepper = (struct stepper){ .child = fork() };
	if (!stepper->child) {
		dup2(in[0], STDIN_FILENO);
		dup2(out[1], STDOUT_FILENO);
		execvp(command[0], command);
		err(1, "cannot run %s", command[0]);
	}
	close(in[0]);
	close(out[1]);
	if (read(out[0], &stepper->pid, sizeof(pid_t)) != sizeof(pid_t))
		errx(1, "the subject did not start");
	if (ptrace(PTRACE_SEIZE, stepper->pid, 0, PTRACE_O_EXITKILL) ||
	    ptrace(PTRACE_INTERRUPT, stepper->pid, 0, 0) ||
	    waitpid(stepper->pid, NULL, __WALL) < 0 ||
	    ptrace(PTRACE_POKEUSER, stepper->pid, DEBUG_REGISTER(0), watched) ||
	    ptrace(PTRACE_POKEUSER, stepper->pid, DEBUG_REGISTER(7), WATCH_STORES))
		err(EXIT_SKIPPED, "cannot set a watchpoint with ptrace");
	if (write(in[1], "", 1) != 1)
		err(1, "cannot start the subject");
	close(in[1]);
	close(out[0]);
}

void stepper_run_to_store(struct stepper *stepper)
{
	while (!resume(stepper, PTRACE_CONT))
		;
}

enum step stepper_run_to(struct stepper *stepper, uint64_t address)
{
	bool done;

	request(PTRACE_POKEUSER, stepper->pid, DEBUG_REGISTER(1), address);
	request(PTRACE_POKEUSER, stepper->pid, DEBUG_REGISTER(7), WATCH_STORES | BREAK);
	done = resume(stepper, PTRACE_CONT);
	request(PTRACE_POKEUSER, stepper->pid, DEBUG_REGISTER(7), WATCH_STORES);
	return done ? STEP_DONE : STEP_FAULTED;
}

/*
 * PUSHF and SYSCALL copy the flags, with the one that stepping has set. After a POPF the kernel
 * takes that flag for the program's own.
 */
static void hide_trap_flag(pid_t pid, uint16_t opcode, struct user_regs_struct *regs)
{
	if ((uint8_t)opcode == PUSHF)
		request(PTRACE_POKEDATA, pid, regs->rsp,
			ptrace(PTRACE_PEEKDATA, pid, regs->rsp, 0) & ~TRAP_FLAG);
	if (opcode == SYSCALL)
		regs->r11 &= ~TRAP_FLAG;
	if (opcode == SYSCALL || regs->eflags & TRAP_FLAG) {
		regs->eflags &= ~TRAP_FLAG;
		request(PTRACE_SETREGS, pid, 0, (uintptr_t)regs);
	}
}

enum step stepper_step(struct stepper *stepper, FILE *branches)
{
	struct user_regs_struct before, after;
	uint16_t opcode;
	bool branching, done;

	request(PTRACE_GETREGS, stepper->pid, 0, (uintptr_t)&before);
	opcode = ptrace(PTRACE_PEEKTEXT, stepper->pid, before.rip, 0);
	if (opcode == SYSCALL &&
	    (before.rax == SYS_rt_sigprocmask || before.rax == SYS_rt_sigreturn))
		return STEP_REFUSED;
	branching = branches && about_to_branch(stepper->pid, &before);
	done = resume(stepper, PTRACE_SINGLESTEP);
	request(PTRACE_GETREGS, stepper->pid, 0, (uintptr_t)&after);
	hide_trap_flag(stepper->pid, done ? opcode : 0, &after);
	if (done && branching)
		fprintf(branches, "0x%llx 0x%llx\n", before.rip, after.rip);
	return done ? STEP_DONE : STEP_FAULTED;
}

uint64_t stepper_address(const struct stepper *stepper)
{
	return ptrace(PTRACE_PEEKUSER, stepper->pid, offsetof(struct user, regs.rip), 0);
}

void stepper_finish(struct stepper *stepper)
{
	int status;

	request(PTRACE_POKEUSER, stepper->pid, DEBUG_REGISTER(7), 0);
	request(PTRACE_DETACH, stepper->pid, 0, 0);
	if (waitpid(stepper->child, &status, 0) < 0 || status)
		errx(1, "the run has ended with status %#x", status);
}
