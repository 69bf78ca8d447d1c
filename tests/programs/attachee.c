// SPDX-License-Identifier: GPL-2.0
/*
 * attachee MODE: a process to attach to. It prints "ready", and then answers each line of its input
 * with "ok" once each of its busy threads has checked itself again. It fails loudly on any harm.
 */
#include <asm/prctl.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/rseq.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define SECOND	  1000000000LL
#define LONG_WAIT 100000 /* seconds */
#define BURST	  8

#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define check(condition)                                                                          \
	((condition) ? (void)0                                                                    \
		     : (void)(dprintf(1, "line %d: %s, errno %d\n", __LINE__, #condition, errno), \
			      _exit(1)))

static _Atomic unsigned int rounds[8], busy_count, received;
static pthread_t receiver;

static int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * SECOND + time.tv_nsec;
}

static pthread_t start(void *(*function)(void *), intptr_t argument)
{
	pthread_t thread;

	check(!pthread_create(&thread, NULL, function, (void *)argument));
	return thread;
}

/* A leaf, so that its array lies in the red zone. */
__attribute__((noinline)) static uint64_t checksum(void)
{
	volatile uint64_t kept[8] = {};
	long double wide = 1;
	double narrow = 1;
	uint64_t sum = 1;

	for (int i = 0; i < 20000; i++) {
		sum = sum & 4 ? sum * 31 + kept[i % 8] : sum / 3 + i;
		kept[sum % 8] += sum;
		narrow = narrow * 0.999 + (double)(sum & 255);
		wide = wide * 0.998L + narrow;
	}
	return sum + (uint64_t)(wide * 1000);
}

static uint64_t expected;

static void compute(void)
{
	check(checksum() == expected);
}

static void on_queued(int signal, siginfo_t *info, void *context)
{
	stack_t stack;

	check(signal == SIGRTMIN && context && info->si_int == (int)received);
	check(!sigaltstack(NULL, &stack) && stack.ss_flags == SS_ONSTACK);
	compute();
	received++;
}

static void *receive(void *unused)
{
	static char room[1 << 16];
	sigset_t set;

	check(!sigaltstack(&(stack_t){ .ss_sp = room, .ss_size = sizeof(room) }, NULL));
	sigemptyset(&set);
	sigaddset(&set, SIGRTMIN);
	pthread_sigmask(SIG_UNBLOCK, &set, NULL);
	for (;;)
		compute();
	return unused;
}

static void send_signals(void)
{
	static unsigned int sent;

	for (int i = 0; i < BURST; i++)
		check(!pthread_sigqueue(receiver, SIGRTMIN, (union sigval){ .sival_int = sent++ }));
	while (received != sent)
		check(!usleep(200));
}

static void *compute_once(void *unused)
{
	compute();
	return unused;
}

static void make_thread(void)
{
	check(!pthread_join(start(compute_once, 0), NULL));
}

static void make_processes(void)
{
	pid_t child = fork();
	int status;

	if (!child)
		_exit(checksum() != expected);
	check(waitpid(child, &status, 0) == child && !status);
	check(!posix_spawn(&child, "/bin/true", NULL, NULL, (char *[]){ "true", NULL }, environ));
	check(waitpid(child, &status, 0) == child && !status);
}

/* The kernel clears the pointer to a restartable sequence only when the thread is outside it. */
static void spin_in_sequence(void)
{
#ifdef __x86_64__
	struct rseq *area = (struct rseq *)((char *)__builtin_thread_pointer() + __rseq_offset);
	int left = 100000;

	if (!__rseq_size)
		return;
	__asm__ volatile(
		".pushsection .data; .balign 32; 9: .quad 0, 1f, 2f - 1f, 3f; .popsection\n"
		"	lea 9b(%%rip), %%rax; mov %%rax, %1\n"
		"1:	cmpq $0, %1; je 4f; dec %0; jnz 1b\n"
		"2:	jmp 3f; .long %c2\n"
		"3:	xor %0, %0\n"
		"4:"
		: "+r"(left), "+m"(area->rseq_cs)
		: "i"(RSEQ_SIG)
		: "rax", "cc");
	check(!left);
#endif
}

static void (*const jobs[])(void) = { compute, send_signals, make_thread, make_processes,
				      spin_in_sequence };

static void *work(void *job)
{
	sigset_t first = {}, mask = {};
	stack_t stack;

	pthread_sigmask(SIG_BLOCK, NULL, &first);
	for (;; rounds[(intptr_t)job]++) {
		jobs[(intptr_t)job]();
		pthread_sigmask(SIG_BLOCK, NULL, &mask);
		check(!memcmp(&mask, &first, sizeof(uint64_t)));
		check(!sigaltstack(NULL, &stack) && stack.ss_flags == SS_DISABLE);
	}
	return NULL;
}

#define WAIT_KINDS 9

static int events, ends[2];

/* None of these may ever return. */
static void *wait_forever(void *kind)
{
	struct timespec time = { LONG_WAIT, 0 };
	sigset_t none, other;
	int word = 0;

	sigemptyset(&none);
	sigemptyset(&other);
	sigaddset(&other, SIGUSR2);
	switch ((intptr_t)kind) {
	case 0:
		check(epoll_wait(events, &(struct epoll_event){}, 1, -1) > 0);
		break;
	case 1:
		check(!nanosleep(&time, NULL));
		break;
	case 2:
		check(!poll(NULL, 0, LONG_WAIT * 1000));
		break;
	case 3:
		check(!sigsuspend(&none));
		break;
	case 4:
		check(!ppoll(NULL, 0, &time, &other));
		break;
	case 5:
		check(sigtimedwait(&other, NULL, &time) > 0);
		break;
	case 6:
		check(read(ends[0], &word, 1) > 0);
		break;
	case 7:
		check(!syscall(SYS_futex, &word, FUTEX_WAIT, 0, &time));
		break;
	default:
		check(!pause());
	}
	check(!"a wait has ended");
	return NULL;
}

/* Any stop fails epoll_wait() and sigtimedwait(), and only a debugger that lives can hide that. */
static void start_busy(bool with_fragile_waits)
{
	struct sigaction action = { .sa_sigaction = on_queued,
				    .sa_flags = SA_SIGINFO | SA_ONSTACK };
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGRTMIN);
	sigaddset(&set, SIGUSR2);
	sigaddset(&set, SIGCHLD);
	sigaddset(&set, SIGBUS);
	sigprocmask(SIG_BLOCK, &set, NULL);
	sigaction(SIGRTMIN, &action, NULL);
	events = epoll_create(1);
	check(!pipe(ends));
	receiver = start(receive, 0);
	for (; busy_count < COUNT(jobs); busy_count++)
		start(work, busy_count);
	for (int kind = 0; kind < WAIT_KINDS; kind++) {
		if (with_fragile_waits || (kind != 0 && kind != 5))
			start(wait_forever, kind);
	}
}

/* The sleeper is asleep before @marked, and is woken after @woken. */
static _Atomic int64_t marked, woken;
static pthread_t sleeper;

static void on_wake(int signal)
{
	check(signal == SIGUSR1);
}

static void *sleep_long(void *unused)
{
	struct timespec left;
	int64_t began = now(), slept;

	prctl(PR_SET_TIMERSLACK, 1L);
	check(nanosleep(&(struct timespec){ LONG_WAIT, 0 }, &left) && errno == EINTR && woken);
	slept = (LONG_WAIT - left.tv_sec) * SECOND - left.tv_nsec;
	check(slept >= woken - marked - 1 && slept <= now() - began);
	return unused;
}

static void *read_until_signal(void *unused)
{
	char byte;

	check(!pipe(ends) && read(ends[0], &byte, 1) < 0 && errno == EINTR);
	return unused;
}

static void filter(int call, uint32_t action)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ, call, 0, 1),
		BPF_STMT(BPF_RET, action),
		BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
	};

	check(!prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L));
	check(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		     &(struct sock_fprog){ COUNT(code), code }));
}

__attribute__((noinline)) static void answer(const char *line)
{
	if (!strcmp(line, "exit\n"))
		exit(0);
	if (!strcmp(line, "exec\n"))
		check(!execl(program_invocation_name, program_invocation_name, NULL));
	if (!strcmp(line, "join\n"))
		check(!pthread_join(sleeper, NULL));
	if (!strcmp(line, "mark\n"))
		marked = now();
	if (!strcmp(line, "wake\n")) {
		woken = now();
		check(!pthread_kill(sleeper, SIGUSR1) && !pthread_join(sleeper, NULL));
	}
	if (!strcmp(line, "fork\n")) {
		pid_t child = fork();

		if (!child)
			wait_forever((void *)1);
		dprintf(1, "%d\n", child);
		return;
	}
	compute();
	for (unsigned int i = 0; i < busy_count; i++) {
		for (unsigned int seen = rounds[i]; rounds[i] - seen < 2;)
			check(!usleep(200));
	}
	dprintf(1, "ok\n");
}

static void *serve(void *unused)
{
	char line[64];

	dprintf(1, "ready\n");
	while (fgets(line, sizeof(line), stdin))
		answer(line);
	check(feof(stdin));
	_exit(0);
	return unused;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	expected = checksum();
	if (!strcmp(mode, "busy") || !strcmp(mode, "working"))
		start_busy(!strcmp(mode, "busy"));
	if (!strcmp(mode, "sleeper")) {
		sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_wake }, NULL);
		sleeper = start(sleep_long, 0);
	}
	if (!strcmp(mode, "reader")) {
		sigset_t set;

		sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_wake }, NULL);
		sleeper = start(read_until_signal, 0);
		sigemptyset(&set);
		sigaddset(&set, SIGUSR1);
		sigprocmask(SIG_BLOCK, &set, NULL);
	}
	if (!strcmp(mode, "debugged"))
		check(!ptrace(PTRACE_TRACEME, 0, NULL, NULL));
	for (int i = 0; !strcmp(mode, "crowd") && i < 300; i++)
		start(wait_forever, i % 4 + 1);
	if (!strcmp(mode, "gs"))
		check(!syscall(SYS_arch_prctl, ARCH_SET_GS, &expected));
	if (!strcmp(mode, "strict-filter"))
		filter(SYS_sigaltstack, SECCOMP_RET_KILL_PROCESS);
	if (!strcmp(mode, "mild-filter"))
		filter(SYS_socketpair, SECCOMP_RET_KILL_PROCESS);
	if (!strcmp(mode, "headless")) {
		start(serve, 0);
		pthread_exit(NULL);
	}
	serve(NULL);
}
