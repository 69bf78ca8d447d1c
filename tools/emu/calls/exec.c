// SPDX-License-Identifier: GPL-2.0
/*
 * Each attempt is the system call that the program made, with only the path changed. So its seccomp
 * filters apply, and the kernel gives the error. After a vfork this runs in the parent's memory.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include "base/guest.h"
#include "base/libc.h"
#include "calls/exec.h"
#include "emu/exec.h"
#include "signals/actions.h"

/* The arguments of execveat(). Those of execve() are the middle three. */
enum {
	FOLDER,
	PATH,
	ARGUMENTS,
	ENVIRONMENT,
	FLAGS
};

struct request {
	const struct call *call;
	bool at; /* it is execveat() */
	int folder;
	int flags;
	char path[PATH_MAX];
};

static uint64_t *argument(struct call *call, const struct request *request, int which)
{
	return &call->args[request->at ? which : which - PATH];
}

/* Where a 32-bit call can reach it too. 0 if there is no memory. */
static uint64_t place_path(const struct call *call, const char *path)
{
	struct thread *thread = call->thread;
	long page;

	if (!call->compat)
		return (uint64_t)path;
	page = sys(mmap, 0, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT,
		   -1);
	if (failed(page))
		return 0;
	thread->scratch = (void *)page;
	thread->scratch_size = PAGE;
	put_text(thread->scratch, path);
	return page;
}

/* Executes @path, or with NULL the program's own. */
static long attempt(const struct request *request, const char *path)
{
	struct call call = *request->call;
	struct thread *thread = call.thread;
	long result;

	if (path) {
		uint64_t placed = place_path(&call, path);

		if (!placed)
			return -ENOMEM;
		*argument(&call, request, PATH) = placed;
		if (request->at)
			call.args[FLAGS] &= ~AT_SYMLINK_NOFOLLOW;
	}
	signals_before_exec(thread);
	result = call_kernel(&call);
	signals_after_failed_exec(thread);
	if (path && call.compat) {
		sys(munmap, thread->scratch, thread->scratch_size);
		thread->scratch = NULL;
		thread->scratch_size = 0;
	}
	return result;
}

static long check_file(const struct request *request)
{
	struct call call = *request->call;

	*argument(&call, request, ARGUMENTS) =
		call.compat ? (uint32_t)UNREADABLE_ARGUMENTS : UNREADABLE_ARGUMENTS;
	return call_kernel(&call);
}

static bool uses_folder(const struct request *request)
{
	return request->folder != AT_FDCWD && request->path[0] != '/';
}

/* Since Linux 6.14 a program that is run by its descriptor is named after its file. */
static bool kernel_names_after_file(void)
{
	struct utsname system;
	const char *at = system.release;
	uint64_t major;

	sys(uname, &system);
	major = parse_number(&at, 10);
	at++;
	return major > 6 || (major == 6 && parse_number(&at, 10) >= 14);
}

static void name_after_file(struct exec *exec)
{
	static const char deleted[] = " (deleted)";
	const long tail = sizeof(deleted) - 1;
	char link[32], path[PATH_MAX];
	long size;

	put_number(put_text(link, "/proc/self/fd/"), exec->handover.program.fd);
	size = sys(readlinkat, AT_FDCWD, link, path, sizeof(path) - 1);
	if (failed(size))
		return;
	if (size > tail && !memcmp(path + size - tail, deleted, tail))
		size -= tail;
	path[size] = '\0';
	exec_name(&exec->handover, path);
}

/* False if the exec must fail, because an interpreter could not open its script. */
static bool name_program(struct exec *exec, const struct request *request)
{
	struct handover *handover = &exec->handover;
	char *end = handover->path;

	if (uses_folder(request)) {
		if (handover->program.words.count &&
		    (sys(fcntl, request->folder, F_GETFD) & FD_CLOEXEC))
			return false;
		end = put_number(put_text(end, "/dev/fd/"), request->folder);
		if (request->path[0])
			*end++ = '/';
	}
	put_text(end, request->path);
	exec_name(handover, handover->path);
	if (!request->path[0] && kernel_names_after_file())
		name_after_file(exec);
	return true;
}

static bool prepare(struct exec *exec, const struct request *request)
{
	const char *path = request->path;
	char link[32];

	if (!*path && (request->flags & AT_EMPTY_PATH)) {
		put_number(put_text(link, "/proc/self/fd/"), (unsigned int)request->folder);
		path = link;
	}
	return exec_prepare(exec, space.pool, request->call->thread->tracer, request->folder, path);
}

static bool is_refused_link(const struct request *request)
{
	char first;

	return (request->flags & AT_SYMLINK_NOFOLLOW) && request->path[0] &&
	       sys(readlinkat, request->folder, request->path, &first, 1) > 0;
}

static long execute(struct call *call, bool at)
{
	struct emu_tracer *tracer = call->thread->tracer;
	struct request request;
	struct exec exec;
	long result;

	request.call = call;
	request.at = at;
	request.folder = at ? (int)call->args[FOLDER] : AT_FDCWD;
	request.flags = at ? (int)call->args[FLAGS] : 0;
	/* The one other flag, AT_EXECVE_CHECK, executes nothing. */
	if (request.flags & ~(AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW))
		return call_kernel(call);
	result = check_file(&request);
	if (result != -EFAULT)
		return result;
	if (!guest_read_string(request.path, *argument(call, &request, PATH), PATH_MAX))
		return -EFAULT;
	if (is_refused_link(&request))
		return -ELOOP;

	exec.handover.has_limits = false;
	if (prepare(&exec, &request)) {
		if (name_program(&exec, &request) && exec_hand_over(&exec, space.pool))
			result = attempt(&request, exec.image_path);
		exec_give_up(&exec, tracer);
	}
	if (result != CALL_ABORTED)
		result = attempt(&request, NULL);
	shared_store(&tracer->outcome, OUTCOME_EXITED);
	return result;
}

long call_execve(struct call *call)
{
	return execute(call, false);
}

long call_execveat(struct call *call)
{
	return execute(call, true);
}
