// SPDX-License-Identifier: GPL-2.0
/*
 * Two processes on one CPU sleep in a fault at the same instruction of tests/modules/crasher.c.
 * The one that came first is woken first, and each then oopses.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE 4096

struct sleeper {
	int way;
	char *page;
	pid_t pid;
	char stack[65536] __attribute__((aligned(16)));
};

static int enter_kernel(void *argument)
{
	const struct sleeper *sleeper = argument;

	return ioctl(open("/sys/kernel/debug/crasher", O_WRONLY), sleeper->way, sleeper->page);
}

static void put_to_sleep(int faults, struct sleeper *sleeper)
{
	struct uffdio_register range = { .mode = UFFDIO_REGISTER_MODE_MISSING };
	struct uffd_msg fault;

	sleeper->page =
		mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	range.range = (struct uffdio_range){ (unsigned long)sleeper->page, PAGE };
	if (ioctl(faults, UFFDIO_REGISTER, &range))
		err(1, "cannot register a page");
	sleeper->pid = clone(enter_kernel, sleeper->stack + sizeof(sleeper->stack),
			     CLONE_VM | SIGCHLD, sleeper);
	if (sleeper->pid < 0 || read(faults, &fault, sizeof(fault)) < 0)
		err(1, "no fault came");
}

static void wake(int faults, const struct sleeper *sleeper)
{
	struct uffdio_zeropage zeros = { .range = { (unsigned long)sleeper->page, PAGE } };

	if (ioctl(faults, UFFDIO_ZEROPAGE, &zeros))
		err(1, "cannot fill a page");
	waitpid(sleeper->pid, NULL, 0);
}

int main(void)
{
	static struct sleeper one = { .way = 0 }, another = { .way = 100 };
	int faults = syscall(SYS_userfaultfd, 0);
	cpu_set_t first = { { 1 } };

	/* If another task could preempt them, their reports would say that too. */
	if (sched_setaffinity(0, sizeof(first), &first) ||
	    sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }) ||
	    ioctl(faults, UFFDIO_API, &(struct uffdio_api){ .api = UFFD_API }))
		err(1, "cannot set up");
	put_to_sleep(faults, &one);
	put_to_sleep(faults, &another);
	wake(faults, &one);
	wake(faults, &another);
	return 0;
}
