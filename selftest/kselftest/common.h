/* SPDX-License-Identifier: GPL-2.0 */
/* What every program here shares. A helper that fails ends its test, as failed. */
#ifndef KSELFTEST_COMMON_H
#define KSELFTEST_COMMON_H

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <linux/dstrace.h>

#define PAGE	     4096
#define KIB	     1024
#define ORDINARY_UID 4711
#define BAD_POINTER  ((void *)16)

#define MUST(condition) \
	((condition) ? (void)0 : err(1, "%s:%d: %s", __FILE__, __LINE__, #condition))

/* The result of a call, or its errno negated. */
#define RESULT(call)                              \
	({                                        \
		long result_ = (long)(call);      \
		result_ == -1 ? -errno : result_; \
	})

#define for_each_bit(bit, set)                     \
	for (uint64_t bit = 1; (bit); (bit) <<= 1) \
		if ((bit) & (set))

static inline int open_device(void)
{
	int device = open("/dev/dstrace", O_RDWR | O_CLOEXEC);

	MUST(device >= 0);
	return device;
}

static inline struct dstrace_ioc_info info_of(enum dstrace_unit unit)
{
	struct dstrace_ioc_info info = { .size = sizeof(info), .unit = unit };
	int device = open_device();

	MUST(!ioctl(device, DSTRACE_IOC_INFO, &info));
	close(device);
	return info;
}

/* For the caller's user branches, stopped. */
static inline struct dstrace_ioc_attach plain_request(uint32_t flags, uint32_t data_size)
{
	return (struct dstrace_ioc_attach){
		.size = sizeof(struct dstrace_ioc_attach),
		.unit = DSTRACE_UNIT_BTS,
		.flags = DSTRACE_F_USER | flags,
		.cpu = -1,
		.data_size = data_size,
		.log_size = DSTRACE_MIN_RING_SIZE,
	};
}

/* The new id, or a negated errno. */
static inline long try_attach(int device, struct dstrace_ioc_attach request)
{
	return RESULT(ioctl(device, DSTRACE_IOC_ATTACH, &request)) ?: (long)request.id;
}

/* It keeps group 0, which owns the device in the guest. */
static inline void become_ordinary(rlim_t lockable)
{
	MUST(!setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ lockable, lockable }));
	MUST(!setresuid(ORDINARY_UID, ORDINARY_UID, ORDINARY_UID));
	MUST(!prctl(PR_SET_DUMPABLE, 1));
}

/* @name is relative to this program's folder. The result lasts until the next call. */
static inline const char *beside_me(const char *name)
{
	static char path[2 * PATH_MAX];
	ssize_t length = readlink("/proc/self/exe", path, PATH_MAX);

	MUST(length > 0);
	memcpy((char *)memrchr(path, '/', length) + 1, name, strlen(name) + 1);
	return path;
}

static inline void move_to(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	MUST(!sched_setaffinity(0, sizeof(set), &set));
}

/* A short sleep may be over before it has begun. */
static inline void switch_out(void)
{
	struct rusage before, after;

	getrusage(RUSAGE_SELF, &before);
	do {
		usleep(1000);
		getrusage(RUSAGE_SELF, &after);
	} while (after.ru_nvcsw == before.ru_nvcsw);
}

static inline void write_file(const char *path, const char *value)
{
	int file = open(path, O_WRONLY);

	MUST(write(file, value, strlen(value)) > 0 && !close(file));
}

static inline uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static inline int wait_for(pid_t child)
{
	int status;

	MUST(waitpid(child, &status, __WALL) == child);
	return status;
}

/* An orphan would keep the device open, and its rings charged, for the tests that follow. */
static inline void die_with(pid_t parent)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		_exit(0);
}

/* A child that sleeps until it is killed, or its parent dies. */
static inline pid_t fork_sleeper(void)
{
	pid_t parent = getpid(), child = fork();

	MUST(child >= 0);
	if (child)
		return child;
	die_with(parent);
	for (;;)
		pause();
}

static inline void seize_and_stop(pid_t task)
{
	MUST(!ptrace(PTRACE_SEIZE, task, NULL, NULL));
	MUST(!ptrace(PTRACE_INTERRUPT, task, NULL, NULL));
	MUST(WIFSTOPPED(wait_for(task)));
}

/*
 * Known branches: step N is a call to rung N % RUNGS, which only returns. The
 * number is prime, so that no lap of a buffer looks like the one before.
 */
#define RUNGS 1021

extern const char rungs[] __attribute__((visibility("hidden")));
__asm__(".pushsection .text; rungs: .fill 1021, 1, 0xc3; .popsection");

static __attribute__((noinline, unused)) void climb(unsigned int first, unsigned int steps)
{
	for (unsigned int step = first; step < first + steps; step++)
		((void (*)(void))(uintptr_t)(rungs + step % RUNGS))();
}

/* The rung that a branch calls, or -1. A return from an interrupt is no call. */
static inline int rung_called(uint64_t from, uint64_t to)
{
	uint64_t rung = to - (uintptr_t)rungs;

	return from && rung < RUNGS ? (int)rung : -1;
}

#endif
