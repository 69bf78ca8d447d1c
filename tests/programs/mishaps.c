// SPDX-License-Identifier: GPL-2.0
/* mishaps NAME: goes wrong in one way. First it prints, as NAME=VALUE, what it knows of that. */
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define APART __attribute__((noipa))
#define MARK  0x5eedf00d
#define PAGE  4096

#ifdef __x86_64__
#define REG_IP REG_RIP
#define REG_SP REG_RSP
#define REG_BP REG_RBP
#else
#define REG_IP REG_EIP
#define REG_SP REG_ESP
#define REG_BP REG_EBP
#endif

static void tell(const char *name, uintptr_t value)
{
	printf("%s=%#zx\n", name, value);
	fflush(stdout);
}

extern const char store_instruction[];

static APART void store(void *address)
{
	__asm__ volatile("store_instruction: movb $1, (%0)"
			 :
			 : "a"(address), "b"(0x1234)
			 : "memory");
}

static void store_at(void *address)
{
	tell("address", (uintptr_t)address);
	tell("ip", (uintptr_t)store_instruction);
	store(address);
}

static char *map(int protection, int fd)
{
	return mmap(NULL, PAGE, protection, fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, fd,
		    0);
}

static void null(void)
{
	store_at((void *)8);
}

static void unmapped(void)
{
	store_at((void *)0xbad0000);
}

static void no_access(void)
{
	store_at(map(PROT_NONE, -1));
}

static void read_only(void)
{
	store_at(map(PROT_READ, -1));
}

static void past_file_end(void)
{
	store_at(map(PROT_READ | PROT_WRITE, memfd_create("empty", 0)));
}

static void not_canonical(void)
{
	store_at((void *)(uintptr_t)0x4141414141414141);
}

static void not_executable(void)
{
	char *page = map(PROT_READ | PROT_WRITE, -1);

	tell("address", (uintptr_t)page);
	tell("ip", (uintptr_t)page);
	((void (*)(void))page)();
}

static APART int recurse(int depth) /* NOLINT(misc-no-recursion) */
{
	volatile char frame[1000];

	frame[0] = depth;
	return depth < 0 ? 0 : recurse(depth + 1) + frame[0];
}

static void *overflow_here(void *unused)
{
	volatile uint32_t mark = MARK;

	tell("mark", (uintptr_t)&mark);
	recurse(0);
	return unused;
}

static void overflow(void)
{
	overflow_here(NULL);
}

static void thread_overflow(void)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 256 << 10);
	pthread_create(&thread, &attributes, overflow_here, NULL);
	pthread_join(thread, NULL);
}

static void handle(void (*handler)(int, siginfo_t *, void *))
{
	sigaltstack(&(stack_t){ .ss_sp = malloc(64 << 10), .ss_size = 64 << 10 }, NULL);
	sigaction(SIGSEGV,
		  &(struct sigaction){ .sa_sigaction = handler,
				       .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER },
		  NULL);
}

static void give_up(int signal __attribute__((unused)), siginfo_t *info, void *context)
{
	const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;

	tell("address", (uintptr_t)info->si_addr);
	tell("ip", registers[REG_IP]);
	tell("sp", registers[REG_SP]);
	tell("bp", registers[REG_BP]);
	abort();
}

static void handled(void)
{
	handle(give_up);
	store((void *)8);
}

static void handled_overflow(void)
{
	handle(give_up);
	overflow_here(NULL);
}

static sigjmp_buf recovery;

static void recover(int signal __attribute__((unused)), siginfo_t *info __attribute__((unused)),
		    void *context __attribute__((unused)))
{
	siglongjmp(recovery, 1);
}

static void many_faults(void)
{
	static uintptr_t count;
	uintptr_t wanted = strtoul(getenv("FAULTS") ?: "0", NULL, 10);

	handle(recover);
	sigsetjmp(recovery, false);
	if (count++ < wanted)
		store((void *)count);
}

static void undumpable(void)
{
	prctl(PR_SET_DUMPABLE, 0);
	null();
}

/* After a fork, glibc 2.43 cannot join the first thread. So the kernel clears this word instead. */
static volatile int first_lives = 1;

static void *exit_last(void *unused __attribute__((unused)))
{
	while (first_lives)
		syscall(SYS_futex, &first_lives, FUTEX_WAIT, 1, NULL);
	syscall(SYS_exit, 0);
	return NULL;
}

/* Its children end with 3, with SIGSEGV, and thread by thread with 0. */
static void family(void)
{
	pthread_t thread;

	for (int i = 0; i < 3; i++) {
		if (fork()) {
			wait(NULL);
		} else if (i == 0) {
			_exit(3);
		} else if (i == 1) {
			store(NULL);
		} else {
			syscall(SYS_set_tid_address, &first_lives);
			pthread_create(&thread, NULL, exit_last, NULL);
			syscall(SYS_exit, 0);
		}
	}
	exit(7);
}

/* Another process sends the signal, so the kernel has no warning. */
static void aborted(void)
{
	if (!fork())
		_exit(kill(getppid(), SIGABRT));
	for (;;)
		pause();
}

static pthread_mutex_t mutexes[2] = { PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER };
static pthread_barrier_t both_locked;
static pid_t lockers[2], first_thread;
static int wakers[2], poller;

/* The id in the namespace of /proc, which need not be ours. */
static pid_t own_id(void)
{
	char link[64] = "";

	(void)!readlink("/proc/thread-self", link, sizeof(link) - 1);
	return strtol(basename(link), NULL, 10);
}

static void *lock_both(void *argument)
{
	uintptr_t own = (uintptr_t)argument;

	pthread_mutex_lock(&mutexes[own]);
	pthread_barrier_wait(&both_locked);
	__atomic_store_n(&lockers[own], own_id(), __ATOMIC_SEQ_CST);
	pthread_mutex_lock(&mutexes[!own]);
	return NULL;
}

static bool waits_in(pid_t tid, long call, uintptr_t argument)
{
	char path[64], text[256] = "", wanted[64];
	int fd;

	snprintf(path, sizeof(path), "/proc/self/task/%d/syscall", tid);
	snprintf(wanted, sizeof(wanted), "%ld %#zx ", call, argument);
	fd = open(path, O_RDONLY);
	(void)!read(fd, text, sizeof(text) - 1);
	close(fd);
	return !strncmp(text, wanted, strlen(wanted));
}

static volatile bool has_been_looked_at;

static APART void *spin(void *spins)
{
	while (!has_been_looked_at)
		*(volatile bool *)spins = true;
	return NULL;
}

static void *watch(void *unused)
{
	static volatile bool spins;
	pthread_t spinner;

	for (int i = 0; i < 2; i++) {
		while (!waits_in(__atomic_load_n(&lockers[i], __ATOMIC_SEQ_CST), SYS_futex,
				 (uintptr_t)&mutexes[!i]))
			usleep(1000);
	}
	while (!waits_in(first_thread, SYS_epoll_wait, poller))
		usleep(1000);
	tell("first", (uintptr_t)&mutexes[0]);
	tell("second", (uintptr_t)&mutexes[1]);
	tell("poller", poller);
	if (getenv("SPIN"))
		pthread_create(&spinner, NULL, spin, (void *)&spins);
	while (getenv("SPIN") && !spins)
		usleep(1000);
	if (getenv("UNDUMPABLE"))
		prctl(PR_SET_DUMPABLE, 0);
	if (getenv("HANDLER"))
		tgkill(getpid(), getpid(), SIGINT);
	else if (getenv("TERMINATE"))
		kill(getpid(), SIGTERM);
	close(open("ready", O_WRONLY | O_CREAT, 0600));
	while (access("looked", F_OK))
		usleep(10000);
	has_been_looked_at = true;
	close(wakers[1]);
	return unused;
}

/* For tests/programs/look.c. It fails if its wait is interrupted, as any stop or signal would do.
 */
static void stuck(void)
{
	struct epoll_event event = { .events = EPOLLIN };
	pthread_t thread;

	first_thread = own_id();
	poller = epoll_create1(0);
	if (pipe(wakers) || epoll_ctl(poller, EPOLL_CTL_ADD, wakers[0], &event))
		exit(2);
	if (getenv("HANDLER"))
		signal(SIGINT, _exit);
	pthread_barrier_init(&both_locked, NULL, 2);
	pthread_create(&thread, NULL, lock_both, (void *)0);
	pthread_create(&thread, NULL, lock_both, (void *)1);
	pthread_create(&thread, NULL, watch, NULL);
	exit(epoll_wait(poller, &event, 1, -1) != 1);
}

#define WAY(name)           \
	{                   \
#name, name \
	}

static const struct {
	const char *name;
	void (*go)(void);
} ways[] = {
	WAY(null),	     WAY(unmapped),	    WAY(no_access),
	WAY(read_only),	     WAY(past_file_end),    WAY(not_canonical),
	WAY(not_executable), WAY(overflow),	    WAY(thread_overflow),
	WAY(handled),	     WAY(handled_overflow), WAY(many_faults),
	WAY(undumpable),     WAY(family),	    WAY(aborted),
	WAY(stuck),
};

int main(int argc, char **argv)
{
	volatile uint32_t mark = MARK;

	tell("main_mark", (uintptr_t)&mark);
	tell("environment", (uintptr_t)environ[0]);
	for (size_t i = 0; argc == 2 && i < sizeof(ways) / sizeof(*ways); i++) {
		if (!strcmp(argv[1], ways[i].name)) {
			ways[i].go();
			return 0;
		}
	}
	return 2;
}
