// SPDX-License-Identifier: GPL-2.0
/* confined NAME [COMMAND...]: a program that restricts itself, or debugs its child. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __x86_64__
#define ARCHITECTURE AUDIT_ARCH_X86_64
#define NEXT_ADDRESS rip
#else
#define ARCHITECTURE AUDIT_ARCH_I386
#define NEXT_ADDRESS eip
#endif

#define LOAD(field)	   BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define RETURN(verdict)	   BPF_STMT(BPF_RET, verdict)
#define IF(value, verdict) BPF_JUMP(BPF_JMP | BPF_JEQ, value, 0, 1), RETURN(verdict)

#define KILL	      SECCOMP_RET_KILL_PROCESS
#define ALLOW	      SECCOMP_RET_ALLOW
#define REFUSE(error) (SECCOMP_RET_ERRNO | (error))

#define install(...)                                                                            \
	do {                                                                                    \
		struct sock_filter rules[] = { LOAD(arch),                                      \
					       BPF_JUMP(BPF_JMP | BPF_JEQ, ARCHITECTURE, 1, 0), \
					       RETURN(KILL), LOAD(nr), __VA_ARGS__ };           \
		install_rules(rules, sizeof(rules) / sizeof(rules[0]));                         \
	} while (0)

static char **words;

static void install_rules(struct sock_filter *rules, size_t count)
{
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ count, rules }))
		err(1, "cannot install a filter");
}

static void show(const char *what, long result)
{
	printf("%s: %s\n", what, result < 0 ? strerrorname_np(errno) : "done");
	fflush(stdout);
}

/* Enough branches to fill a small ring many times. */
static __attribute__((noipa)) void toil(void)
{
	for (volatile int i = 0; i < 200000; i++)
		continue;
}

static int execute(void)
{
	show("exec", execvp(words[0], words));
	return 0;
}

static int bare(void)
{
	show("start", 0);
	install(IF(SYS_write, ALLOW), IF(SYS_openat, REFUSE(EDOM)), IF(SYS_execve, REFUSE(EXDEV)),
		IF(SYS_rt_sigaction, REFUSE(EBUSY)), IF(SYS_rt_sigprocmask, REFUSE(EBUSY)),
		IF(SYS_sigaltstack, REFUSE(EBUSY)), IF(SYS_munmap, REFUSE(EBUSY)),
		IF(SYS_clone, REFUSE(EMLINK)), RETURN(KILL));
	toil();
	show("open", open("/proc/self/maps", O_RDONLY));
	show("exec", execl("/bin/true", "true", NULL));
	show("action", sigaction(SIGSEGV, &(struct sigaction){}, NULL));
	show("mask", sigprocmask(SIG_BLOCK, &(sigset_t){}, NULL));
	show("stack", sigaltstack(NULL, &(stack_t){}));
	show("unmap", munmap((void *)0x10000, 4096));
	show("fork", fork());
	return getppid();
}

/* It kills for calls that no simple command makes, and that the translator does. */
static int before_exec(void)
{
	install(IF(SYS_sigaltstack, KILL), IF(SYS_pipe2, KILL), IF(SYS_gettid, KILL),
		IF(SYS_madvise, KILL), IF(SYS_prctl, KILL), IF(SYS_execveat, KILL),
		IF(SYS_mkdir, REFUSE(EDOM)), RETURN(ALLOW));
	return execute();
}

static int make_folder(void)
{
	toil();
	show("mkdir", syscall(SYS_mkdir, "folder", 0700));
	return 0;
}

static int deny_ptrace(void)
{
	struct sock_filter rules[] = { LOAD(nr), IF(SYS_ptrace, KILL), RETURN(ALLOW) };

	install_rules(rules, sizeof(rules) / sizeof(rules[0]));
	return execute();
}

static int by_address(void)
{
	install(LOAD(instruction_pointer), IF(0, KILL), RETURN(ALLOW));
	show("filter", 0);
	return 0;
}

static int strict(void)
{
	show("start", 0);
	show("strict", prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT));
	toil();
	show("more", 0);
	return syscall(words[0] ? SYS_getpid : SYS_exit, 3);
}

static int no_clock(void)
{
	show("clock", prctl(PR_SET_TSC, PR_TSC_SIGSEGV));
	toil();
	return 0;
}

static int no_new_code(void)
{
	const int set_mdwe = 65;

	show("refuse", prctl(set_mdwe, 1, 0, 0, 0));
	return execute();
}

/* It stays between two addresses. */
extern const char spin_start[], spin_end[];
static __attribute__((noipa)) void spin(volatile int *flag)
{
	__asm__ volatile("spin_start: movl $1, %0; jmp spin_start; spin_end:" : "=m"(*flag));
}

static int attach(void)
{
	volatile int *flag = mmap(NULL, 4096, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct user_regs_struct regs = {};
	pid_t child = fork();
	const char *next;

	if (!child)
		spin(flag);
	while (!*flag)
		usleep(1000);
	show("attach", ptrace(PTRACE_ATTACH, child, 0, 0) ?: waitpid(child, NULL, 0));
	show("registers", ptrace(PTRACE_GETREGS, child, 0, &regs));
	next = (const char *)regs.NEXT_ADDRESS;
	printf("in its loop: %d\n", next >= spin_start && next < spin_end);
	return kill(child, SIGKILL);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		int (*run)(void);
	} ways[] = {
		{ "bare", bare },
		{ "before-exec", before_exec },
		{ "mkdir", make_folder },
		{ "deny-ptrace", deny_ptrace },
		{ "by-address", by_address },
		{ "strict", strict },
		{ "no-clock", no_clock },
		{ "no-new-code", no_new_code },
		{ "attach", attach },
	};

	words = argv + 2;
	for (size_t i = 0; argc > 1 && i < sizeof(ways) / sizeof(ways[0]); i++) {
		if (!strcmp(argv[1], ways[i].name))
			return ways[i].run();
	}
	errx(2, "name one of the ways in the source");
}
