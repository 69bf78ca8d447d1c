// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/user.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/procfs.h"
#include "follower/tracee.h"

#ifdef __x86_64__
#define REGISTER(long_name, short_name) offsetof(struct user, regs.long_name)
#else
#define REGISTER(long_name, short_name) offsetof(struct user, regs.short_name)
#endif

#define ERESTARTNOHAND 514
#define LONG_MODE_CS   0x33

/* Each is execve(sp - PATH_MAX, argv, envp) for a fresh stack, and then exit_group(126). */
static const uint8_t exec_64[] = {
	0x48, 0x8b, 0x04, 0x24,				/* mov (%rsp), %rax */
	0x48, 0x8d, 0xbc, 0x24, 0x00, 0xf0, 0xff, 0xff, /* lea -4096(%rsp), %rdi */
	0x48, 0x8d, 0x74, 0x24, 0x08,			/* lea 8(%rsp), %rsi */
	0x48, 0x8d, 0x54, 0xc4, 0x10,			/* lea 16(%rsp,%rax,8), %rdx */
	0x6a, 0x3b, 0x58, 0x0f, 0x05,			/* push $59; pop %rax; syscall */
	0x6a, 0x7e, 0x5f,				/* push $126; pop %rdi */
	0xb8, 0xe7, 0x00, 0x00, 0x00, 0x0f, 0x05,	/* mov $231, %eax; syscall */
};

static const uint8_t exec_32[] = {
	0x8b, 0x04, 0x24,			  /* mov (%esp), %eax */
	0x8d, 0x9c, 0x24, 0x00, 0xf0, 0xff, 0xff, /* lea -4096(%esp), %ebx */
	0x8d, 0x4c, 0x24, 0x04,			  /* lea 4(%esp), %ecx */
	0x8d, 0x54, 0x84, 0x08,			  /* lea 8(%esp,%eax,4), %edx */
	0x6a, 0x0b, 0x58, 0xcd, 0x80,		  /* push $11; pop %eax; int $0x80 */
	0x6a, 0x7e, 0x5b,			  /* push $126; pop %ebx */
	0xb8, 0xfc, 0x00, 0x00, 0x00, 0xcd, 0x80, /* mov $252, %eax; int $0x80 */
};

static unsigned long peek(pid_t tid, size_t offset)
{
	return ptrace(PTRACE_PEEKUSER, tid, offset, NULL);
}

uint64_t tracee_ip(pid_t tid)
{
	return peek(tid, REGISTER(rip, eip));
}

static bool acts_by_default(pid_t tid, int signal)
{
	return !status_has_signal(tid, "SigCgt:", signal) &&
	       !status_has_signal(tid, "SigIgn:", signal);
}

bool tracee_ignores(pid_t tid, int signal)
{
	if (signal == SIGCHLD || signal == SIGWINCH || signal == SIGURG)
		return !status_has_signal(tid, "SigCgt:", signal);
	return status_has_signal(tid, "SigIgn:", signal);
}

bool tracee_dumps_core(pid_t tid, int signal)
{
	static const int dumpers[] = { SIGQUIT, SIGILL, SIGTRAP, SIGABRT, SIGFPE,
				       SIGSEGV, SIGBUS, SIGSYS,	 SIGXCPU, SIGXFSZ };

	for (size_t i = 0; i < ARRAY_SIZE(dumpers); i++) {
		if (signal == dumpers[i])
			return acts_by_default(tid, signal);
	}
	return false;
}

/* A handler that runs next still makes the call fail. */
bool tracee_restart_call(pid_t tid)
{
	return (int)peek(tid, REGISTER(orig_rax, orig_eax)) >= 0 &&
	       (long)peek(tid, REGISTER(rax, eax)) == -EINTR &&
	       !ptrace(PTRACE_POKEUSER, tid, REGISTER(rax, eax), (long)-ERESTARTNOHAND);
}

bool tracee_lacks_privilege(pid_t tid)
{
	struct statvfs mount;
	struct stat file;
	char exe[64];

	snprintf(exe, sizeof(exe), "/proc/%d/exe", tid);
	if (!geteuid() || stat(exe, &file))
		return false;
	if (!((file.st_mode & S_ISUID) && file.st_uid != geteuid()) &&
	    !((file.st_mode & S_ISGID) && file.st_gid != getegid()) &&
	    getxattr(exe, "security.capability", NULL, 0) <= 0)
		return false;
	return !statvfs(exe, &mount) && !(mount.f_flag & ST_NOSUID) &&
	       !read_status_number(tid, "NoNewPrivs:");
}

/* Its own name is better for ps, if that leads to the same file from the task's root. */
static void name_program(pid_t tid, char path[PATH_MAX])
{
	char exe[64], rooted[64 + PATH_MAX];
	struct stat real, named;
	ssize_t length;

	snprintf(exe, sizeof(exe), "/proc/%d/exe", tid);
	length = readlink(exe, path, PATH_MAX - 1);
	path[length < 0 ? 0 : length] = '\0';
	snprintf(rooted, sizeof(rooted), "/proc/%d/root%s", tid, path);
	if (stat(exe, &real) || stat(rooted, &named) || real.st_dev != named.st_dev ||
	    real.st_ino != named.st_ino)
		snprintf(path, PATH_MAX, "/proc/self/exe");
}

void tracee_repeat_exec(pid_t tid)
{
	bool is_64_bit = peek(tid, REGISTER(cs, xcs)) == LONG_MODE_CS;
	int memory = open_memory(tid, O_WRONLY);
	char path[PATH_MAX];

	if (memory < 0)
		return;
	name_program(tid, path);
	if (pwrite(memory, path, strlen(path) + 1, peek(tid, REGISTER(rsp, esp)) - PATH_MAX) > 0)
		(void)!pwrite(memory, is_64_bit ? exec_64 : exec_32,
			      is_64_bit ? sizeof(exec_64) : sizeof(exec_32), tracee_ip(tid));
	close(memory);
}
