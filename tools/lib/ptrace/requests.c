// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* The BTS requests of ptrace(2), numbers 40 to 45, and the tracees that have a buffer. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/array.h"
#include "ptrace/history.h"

#define OPTIONS (PTRACE_BTS_O_TRACE | PTRACE_BTS_O_SCHED | PTRACE_BTS_O_SIGNAL)

struct tracee {
	pid_t tid;
	struct history history;
};

/* The interface names a tracee by its id alone, so this state cannot be a handle's. */
static ARRAY(struct tracee) tracees;
static pthread_mutex_t tracees_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t fork_handlers_once = PTHREAD_ONCE_INIT;

/* Through the kernel, so that a bad pointer gives EFAULT as the system call did. */
static int copy_checked(void *to, const void *from, size_t size)
{
	struct iovec local = { (void *)from, size }, remote = { to, size };

	return process_vm_writev(gettid(), &local, 1, &remote, 1, 0) == (ssize_t)size ? 0 : -EFAULT;
}

static struct tracee *find_tracee(pid_t tid)
{
	for (size_t i = 0; i < tracees.count; i++) {
		if (tracees.at[i].tid == tid)
			return &tracees.at[i];
	}
	return NULL;
}

static void remove_tracee(struct tracee *tracee)
{
	history_close(&tracee->history);
	*tracee = tracees.at[--tracees.count];
}

static void reap(void)
{
	for (size_t i = tracees.count; i--;) {
		if (rings_ended(&tracees.at[i].history.rings))
			remove_tracee(&tracees.at[i]);
	}
}

static long configure(pid_t tid, const void *argument, size_t size)
{
	struct tracee *old = find_tracee(tid), new = { .tid = tid };
	struct ptrace_bts_config config;
	int result;

	if (size < sizeof(config))
		return -EIO;
	if (copy_checked(&config, argument, sizeof(config)))
		return -EFAULT;
	if (!(config.flags & PTRACE_BTS_O_SIGNAL))
		config.signal = 0;
	else if (!config.signal || config.signal >= NSIG)
		return -EINVAL;

	if (!(config.flags & PTRACE_BTS_O_ALLOC))
		config.size = old ? old->history.config.size : 0;
	if (old) {
		remove_tracee(old);
		if (!config.size)
			return 0;
	}

	config.flags &= OPTIONS;
	result = history_open(&new.history, tid, &config);
	if (result)
		return result;
	if (!array_add(&tracees, new)) {
		history_close(&new.history);
		return -ENOMEM;
	}
	return sizeof(config);
}

static long report_status(const struct history *history, void *out, size_t size)
{
	struct ptrace_bts_config config = history->config;

	if (size < sizeof(config))
		return -EIO;
	config.bts_size = sizeof(struct bts_struct);
	config.size = history->capacity * config.bts_size;
	return copy_checked(out, &config, sizeof(config)) ?: (long)sizeof(config);
}

static long get(const struct history *history, void *out, size_t age)
{
	struct bts_struct record = history_get(history, age);

	if (age >= history->capacity)
		return -EINVAL;
	return copy_checked(out, &record, sizeof(record)) ?: (long)sizeof(record);
}

static long drain(struct history *history, struct bts_struct *out, size_t size)
{
	size_t count = history_count(history);
	size_t oldest = (history->added - count) % history->capacity;
	size_t before_end = MIN(count, history->capacity - oldest);

	if (size / sizeof(*out) < count)
		return -EIO;
	if (copy_checked(out, history->slots + oldest, before_end * sizeof(*out)) ||
	    copy_checked(out + before_end, history->slots, (count - before_end) * sizeof(*out)))
		return -EFAULT;
	history_rewind(history, false);
	return count;
}

static long serve(int request, pid_t tid, void *addr, size_t data)
{
	struct tracee *tracee = find_tracee(tid);
	long word;

	if (request == PTRACE_DETACH) {
		if (syscall(SYS_ptrace, PTRACE_DETACH, tid, addr, data))
			return -errno;
		if (tracee)
			remove_tracee(tracee);
		return 0;
	}
	if (request < PTRACE_BTS_CONFIG || request > PTRACE_BTS_DRAIN)
		return -EIO;

	/* The kernel checks that it is ours and stopped, and waits until it is off its CPU. */
	if (syscall(SYS_ptrace, PTRACE_PEEKUSER, tid, NULL, &word))
		return -errno;
	if (request == PTRACE_BTS_CONFIG)
		return configure(tid, addr, data);
	if (!tracee)
		return -ESRCH;

	history_update(&tracee->history);
	switch (request) {
	case PTRACE_BTS_STATUS:
		return report_status(&tracee->history, addr, data);
	case PTRACE_BTS_SIZE:
		return history_count(&tracee->history);
	case PTRACE_BTS_GET:
		return get(&tracee->history, addr, data);
	case PTRACE_BTS_CLEAR:
		history_rewind(&tracee->history, true);
		return 0;
	default:
		return drain(&tracee->history, addr, data);
	}
}

static void lock(void)
{
	pthread_mutex_lock(&tracees_lock);
}

static void unlock(void)
{
	pthread_mutex_unlock(&tracees_lock);
}

/* A child has none of the mappings, and its descriptors would keep the tracers alive. */
static void forget_in_child(void)
{
	while (tracees.count) {
		tracees.at[0].history.rings = (struct rings){};
		remove_tracee(&tracees.at[0]);
	}
	unlock();
}

static void add_fork_handlers(void)
{
	pthread_atfork(lock, unlock, forget_in_child);
}

long ptrace_bts(int request, pid_t pid, void *addr, void *data)
{
	int errno_before = errno;
	long result;

	pthread_once(&fork_handlers_once, add_fork_handlers);
	lock();
	reap();
	result = serve(request, pid, addr, (uintptr_t)data);
	unlock();
	errno = result < 0 ? -result : errno_before;
	return result < 0 ? -1 : result;
}

/* Debuggers wait in signal handlers too, so this never blocks: the next call makes up for it. */
void ptrace_bts_reap(void)
{
	int errno_before = errno;

	if (__atomic_load_n(&tracees.count, __ATOMIC_RELAXED) &&
	    !pthread_mutex_trylock(&tracees_lock)) {
		reap();
		unlock();
	}
	errno = errno_before;
}
