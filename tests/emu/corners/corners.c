// SPDX-License-Identifier: GPL-2.0
/* Programs that meet the translator at a bad moment. The argument names one. */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PAGE 4096

enum {
	CHILD_RUNS = 1,
	SIGNAL_IS_SENT
};

static atomic_int stage;
static atomic_int reader_id;
static int descriptor;
static atomic_int wrong_masks;

/* The translator leaves at a far return. */
static void go_native(void)
{
	__asm__ volatile("sub $128, %%rsp; mov %%cs, %%eax; push %%rax\n"
			 "lea 1f(%%rip), %%rax; push %%rax; lretq\n"
			 "1: add $128, %%rsp"
			 :
			 :
			 : "rax", "cc", "memory");
}

static void do_nothing(int signal)
{
	(void)signal;
}

static void wait_until_reader_sleeps(void)
{
	char path[64], text[256] = "";

	while (!reader_id)
		sched_yield();
	snprintf(path, sizeof(path), "/proc/self/task/%d/syscall", reader_id);
	while (strncmp(text, "0 ", 2) != 0) {
		FILE *file = fopen(path, "re");

		if (!file || !fgets(text, sizeof(text), file))
			exit(2);
		fclose(file);
	}
}

static void *read_signal(void *unused)
{
	struct signalfd_siginfo info = {};
	ssize_t size;

	reader_id = gettid();
	size = read(descriptor, &info, sizeof(info));
	printf("%zd bytes, signal %u\n", size, info.ssi_signo);
	return unused;
}

static void leave_beside_a_reader(bool reads_all)
{
	pthread_t reader;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	if (reads_all)
		sigfillset(&set);
	sigprocmask(SIG_BLOCK, &set, NULL);
	descriptor = signalfd(-1, &set, 0);
	pthread_create(&reader, NULL, read_signal, NULL);
	wait_until_reader_sleeps();
	go_native();
	kill(getpid(), SIGUSR1);
	pthread_join(reader, NULL);
}

static void signalfd_of_all(void)
{
	leave_beside_a_reader(true);
}

static void no_room_for_signals(void)
{
	setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){});
	leave_beside_a_reader(false);
}

static void look_at_mask(int signal)
{
	sigset_t mask;

	(void)signal;
	sigprocmask(SIG_BLOCK, NULL, &mask);
	wrong_masks += sigismember(&mask, SIGUSR2);
}

/* A timer sends SIGSEGV, so that it comes at any point of the delivery of another signal. */
static void sent_faults(void)
{
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGSEGV };
	timer_t timer;

	signal(SIGSEGV, do_nothing);
	signal(SIGUSR1, look_at_mask);
	timer_create(CLOCK_MONOTONIC, &event, &timer);
	for (int i = 0; i < 30000; i++) {
		timer_settime(timer, 0,
			      &(struct itimerspec){ .it_value.tv_nsec = 1 + i % 200 * 100 }, NULL);
		raise(SIGUSR1);
	}
	printf("%d handlers had a wrong mask\n", wrong_masks);
}

static void run_as_vfork(int (*child)(void *), void *argument)
{
	static char stack[16 * PAGE] __attribute__((aligned(16)));

	clone(child, stack + sizeof(stack), CLONE_VM | CLONE_VFORK | SIGCHLD, argument);
}

/* The translator has its lock for most of the time. */
static int protect_for_ever(void *page)
{
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 2000 }, NULL);
	for (;;)
		mprotect(page, PAGE, PROT_READ | PROT_EXEC);
	return 0;
}

static void killed_after_vfork(void)
{
	void *page = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int killed = 0, status;

	for (int i = 0; i < 30; i++) {
		run_as_vfork(protect_for_ever, page);
		killed += wait(&status) > 0 && WTERMSIG(status) == SIGALRM;
	}
	printf("%d were killed\n", killed);
}

#define MUCH_CODE (16 << 20)

/* The call takes long, the translator has its lock for it, and a kill takes effect within it. */
static void *map_much_code(void *unused)
{
	while (stage != CHILD_RUNS)
		sched_yield();
	for (;; munmap(unused, MUCH_CODE)) {
		unused = mmap(NULL, MUCH_CODE, PROT_READ | PROT_WRITE | PROT_EXEC,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	}
	return unused;
}

static int kill_parent(void *page)
{
	pid_t parent = getppid();

	/* The first rounds are only there to be translated, which takes the lock too. */
	for (volatile int round = 0; round < 3; round++) {
		stage = (round == 2) * CHILD_RUNS;
		usleep(2000);
		kill(parent, (round == 2) * SIGKILL);
	}
	while (getppid() == parent)
		sched_yield();
	mprotect(page, PAGE, PROT_READ | PROT_EXEC);
	return write(STDOUT_FILENO, "x", 1) != 1;
}

static void orphan_of_vfork(void)
{
	void *page = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	pthread_t thread;

	prctl(PR_SET_CHILD_SUBREAPER, 1);
	for (int i = 0; i < 4; i++) {
		if (!fork()) {
			pthread_create(&thread, NULL, map_much_code, NULL);
			run_as_vfork(kill_parent, page);
		}
		while (wait(NULL) > 0)
			;
	}
	puts("");
}

static int wait_for_the_signal(void *unused)
{
	(void)unused;
	for (stage = CHILD_RUNS; stage != SIGNAL_IS_SENT;)
		sched_yield();
	return 0;
}

static void *handle_and_send(void *unused)
{
	while (stage != CHILD_RUNS)
		sched_yield();
	signal(SIGUSR1, do_nothing);
	tgkill(getpid(), getpid(), SIGUSR1);
	stage = SIGNAL_IS_SENT;
	return unused;
}

static void handler_set_during_vfork(void)
{
	pthread_t sender;
	sigset_t mask;

	sigemptyset(&mask);
	pthread_create(&sender, NULL, handle_and_send, NULL);
	run_as_vfork(wait_for_the_signal, NULL);
	sigprocmask(SIG_BLOCK, NULL, &mask);
	puts(sigisemptyset(&mask) ? "nothing is blocked" : "signals are blocked");
}

static void bad_pointer_with_segv_pending(void)
{
	sigset_t set;
	long result;

	sigemptyset(&set);
	sigaddset(&set, SIGSEGV);
	sigprocmask(SIG_BLOCK, &set, NULL);
	raise(SIGSEGV);
	result = syscall(SYS_rt_sigaction, SIGUSR1, 1L, NULL, sizeof(long));
	puts(result && errno == EFAULT ? "refused" : "accepted");
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = {
		{ "signalfd_of_all", signalfd_of_all },
		{ "no_room_for_signals", no_room_for_signals },
		{ "sent_faults", sent_faults },
		{ "killed_after_vfork", killed_after_vfork },
		{ "orphan_of_vfork", orphan_of_vfork },
		{ "handler_set_during_vfork", handler_set_during_vfork },
		{ "bad_pointer_with_segv_pending", bad_pointer_with_segv_pending },
	};
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGALRM, SIG_DFL);
	for (size_t i = 0; argc == 2 && i < sizeof(cases) / sizeof(*cases); i++) {
		if (!strcmp(argv[1], cases[i].name)) {
			cases[i].run();
			return 0;
		}
	}
	return 2;
}
