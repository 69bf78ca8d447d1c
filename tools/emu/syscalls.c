// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/array.h"
#include "emu/exec.h"
#include "guest.h"
#include "guest_process.h"
#include "maps.h"
#include "names.h"
#include "syscalls.h"
#include "thread.h"
#include "vcpus.h"

#define MAX_ERRNO	 4095
#define NO_CALL		 INT_MIN
#define INSTRUCTION_SIZE 2 /* of SYSCALL, and of INT 0x80 */

struct watched_call {
	int number_32;
	int number_64;
	void (*before)(const uint64_t *args);
	void (*after)(const uint64_t *args, int64_t result);
};

static __thread struct {
	bool in_progress;
	uint64_t args[5];
	const struct watched_call *watched;
	bool emulator_failed;
	struct extent doomed[2]; /* code that it may unmap */
} call;

static bool failed(int64_t result)
{
	return result < 0 && result >= -MAX_ERRNO;
}

static bool is_own_program(const char *path)
{
	char by_number[32];

	snprintf(by_number, sizeof(by_number), "/proc/%d/exe", getpid());
	return !strcmp(path, "/proc/self/exe") || !strcmp(path, "/proc/thread-self/exe") ||
	       !strcmp(path, by_number);
}

/*
 * When this returns, QEMU makes the exec itself, natively. So a program that the
 * kernel refuses fails with the kernel's errno. But after block_signals() QEMU
 * only restarts the call, and that is why a failure must be remembered.
 */
static void execute(const char *path, uint64_t argv, uint64_t envp)
{
	struct exec_call exec = { .path = path,
				  .argv = guest_strings(argv),
				  .envp = guest_strings(envp) };
	struct emu_tracer *tracer = thread_tracer();
	sigset_t blocked;

	if (path && is_own_program(path))
		exec.path = exec_path;
	if (tracer && path && exec.argv && exec.envp) {
		bool emulable = exec_prepare(process.pool, tracer, &exec);

		tracer_begin_exec(tracer);
		sigprocmask(SIG_BLOCK, NULL, &blocked);
		if (emulable && call.emulator_failed) {
			tracer->outcome = OUTCOME_NATIVE;
		} else if (emulable && !block_signals()) {
			exec_emulator(process.pool, tracer, &exec, &blocked);
			call.emulator_failed = true;
		}
	}
	free((void *)exec.argv);
	free((void *)exec.envp);
}

static void before_execve(const uint64_t *args)
{
	execute(lock_user_string(args[0]), args[1], args[2]);
}

/* QEMU lacks this call, so what cannot be emulated fails with ENOSYS. */
static void before_execveat(const uint64_t *args)
{
	const char *name = lock_user_string(args[1]);
	int folder = args[0];
	char path[PATH_MAX];

	if (!name || (args[4] & ~AT_EMPTY_PATH) || (!name[0] && !args[4]))
		return;
	if (name[0] == '/' || folder == AT_FDCWD)
		execute(name, args[2], args[3]);
	else if (snprintf(path, sizeof(path), "/dev/fd/%d%s%s", folder, name[0] ? "/" : "", name) <
		 PATH_MAX)
		execute(path, args[2], args[3]);
}

static void after_exec(const uint64_t *args UNUSED, int64_t result)
{
	if (thread_tracer())
		tracer_cancel_exec(thread_tracer());
	if (result != -QEMU_ERESTARTSYS)
		call.emulator_failed = false;
}

static void before_fork(const uint64_t *args UNUSED)
{
	thread_before_clone(false);
}

/* QEMU makes a fork of every vfork. */
static void before_clone(const uint64_t *args)
{
	thread_before_clone((args[0] & (CLONE_VM | CLONE_VFORK)) == CLONE_VM);
}

static void after_clone(const uint64_t *args UNUSED, int64_t result)
{
	if (!result)
		vcpus_after_fork();
	thread_after_clone(result);
}

static void log_if_executable(int64_t address, uint64_t length)
{
	if (!failed(address) && (page_get_flags(guest_word(address)) & QEMU_PAGE_EXEC))
		maps_log(guest_word(address), length);
}

static void before_munmap(const uint64_t *args)
{
	call.doomed[0] = maps_find_code(args[0], args[1]);
}

/* The call does not say how long the segment is. */
static void before_shmdt(const uint64_t *args)
{
	call.doomed[0] = (struct extent){ args[0], args[0] };
	while (page_get_flags(call.doomed[0].end) & QEMU_PAGE_EXEC)
		call.doomed[0].end += POOL_PAGE;
}

/* Even a call that fails may have unmapped something. */
static void after_munmap(const uint64_t *args UNUSED, int64_t result UNUSED)
{
	for (size_t i = 0; i < ARRAY_SIZE(call.doomed); i++) {
		maps_log_gone(call.doomed[i]);
		call.doomed[i] = (struct extent){};
	}
}

static void before_mmap(const uint64_t *args)
{
	if (args[3] & MAP_FIXED)
		before_munmap(args);
}

static void after_mmap(const uint64_t *args, int64_t result)
{
	after_munmap(args, result);
	log_if_executable(result, args[1]);
}

/* The first mmap() of i386 has its arguments in memory. */
static void before_old_mmap(const uint64_t *args)
{
	uint32_t words[ARRAY_SIZE(call.args)] = {};

	copy_from_user(words, args[0], sizeof(words));
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		call.args[i] = words[i];
	before_mmap(call.args);
}

static void after_mprotect(const uint64_t *args, int64_t result)
{
	log_if_executable(result ?: (int64_t)args[0], args[1]);
}

static void before_mremap(const uint64_t *args)
{
	before_munmap(args);
	if (args[3] & MREMAP_FIXED)
		call.doomed[1] = maps_find_code(args[4], args[2]);
}

static void after_mremap(const uint64_t *args, int64_t result)
{
	after_munmap(args, result);
	log_if_executable(result, args[2]);
}

static void after_prctl(const uint64_t *args, int64_t result)
{
	if (!result)
		names_after_prctl(args[0]);
}

static void after_open(const uint64_t *args, int64_t result)
{
	if (result >= 0)
		names_after_open(args[0], args[1]);
}

static void after_openat(const uint64_t *args, int64_t result)
{
	after_open(args + 1, result);
}

static void after_write(const uint64_t *args, int64_t result)
{
	if (result >= 0)
		names_after_write(args[0]);
}

static const struct watched_call watched_calls[] = {
	{ 11, 59, before_execve, after_exec },	 { 358, 322, before_execveat, after_exec },
	{ 120, 56, before_clone, after_clone },	 { 2, 57, before_fork, after_clone },
	{ 190, 58, before_fork, after_clone }, /* vfork */
	{ 192, 9, before_mmap, after_mmap },	 { 90, NO_CALL, before_old_mmap, after_mmap },
	{ 91, 11, before_munmap, after_munmap }, { 398, 67, before_shmdt, after_munmap },
	{ 125, 10, NULL, after_mprotect },	 { 163, 25, before_mremap, after_mremap },
	{ 172, 157, NULL, after_prctl },	 { 5, 2, NULL, after_open },
	{ 295, 257, NULL, after_openat },	 { 4, 1, NULL, after_write },
	{ 146, 20, NULL, after_write }, /* writev */
};

static void on_call(uint64_t id UNUSED, unsigned int cpu UNUSED, int64_t number, uint64_t a0,
		    uint64_t a1, uint64_t a2, uint64_t a3, uint64_t a4)
{
	const uint64_t args[] = { a0, a1, a2, a3, a4 };

	/* A new thread may have taken no branch yet, and may be about to block for good. */
	thread_tracer();
	call.in_progress = true;
	call.watched = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(watched_calls); i++) {
		if (number ==
		    (guest_is_64 ? watched_calls[i].number_64 : watched_calls[i].number_32))
			call.watched = &watched_calls[i];
	}
	if (!call.watched)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(args); i++)
		call.args[i] = guest_word(args[i]);
	if (call.watched->before)
		call.watched->before(call.args);
}

static void on_return(uint64_t id UNUSED, unsigned int cpu UNUSED, int64_t number UNUSED,
		      int64_t result)
{
	if (call.watched)
		call.watched->after(call.args, result);
	call.in_progress = false;
	thread_resumes_at(guest_read(GUEST_IP) -
			  (result == -QEMU_ERESTARTSYS ? INSTRUCTION_SIZE : 0));
}

bool syscalls_in_progress(void)
{
	return call.in_progress;
}

void syscalls_install(uint64_t plugin)
{
	qemu_plugin_register_vcpu_syscall_cb(plugin, on_call);
	qemu_plugin_register_vcpu_syscall_ret_cb(plugin, on_return);
}
