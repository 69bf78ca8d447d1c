// SPDX-License-Identifier: GPL-2.0
/*
 * Each attempt is the system call that the program made, with only the path changed. So its seccomp
 * filters apply, and the kernel gives the error. After a vfork this runs in the parent's memory.
 */
#include <fcntl.h>

#include "base/guest.h"
#include "base/libc.h"
#include "cache/footprint.h"
#include "calls/exec.h"
#include "calls/exec_quirks.h"
#include "calls/proc_exe.h"
#include "calls/proc_path.h"
#include "emu/exec.h"
#include "signals/actions.h"
#include "signals/poke.h"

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

/* Executes @path, or with NULL the program's own. */
static long attempt(const struct request *request, const char *path)
{
	struct call call = *request->call;
	struct thread *thread = call.thread;
	long result;

	if (path) {
		put_text(thread->low, path);
		*argument(&call, request, PATH) = (uint64_t)thread->low;
		if (request->at)
			call.args[FLAGS] &= ~AT_SYMLINK_NOFOLLOW;
	}
	await_pokes(thread->tracer);
	signals_before_exec(thread);
	result = call_kernel(&call);
	signals_after_failed_exec(thread);
	return result;
}

static long check_file(const struct request *request)
{
	struct call call = *request->call;

	*argument(&call, request, ARGUMENTS) = guest_word(UNREADABLE_ARGUMENTS);
	return call_kernel(&call);
}

static bool uses_folder(const struct request *request)
{
	return request->folder != AT_FDCWD && request->path[0] != '/';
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
	if (!request->path[0])
		name_after_file(handover);
	return true;
}

/* @file leads to the program, and is the request's own path unless that is empty or misleads. */
static long execute_file(const struct request *request, const char *file, bool misleads)
{
	struct thread *thread = request->call->thread;
	struct exec exec;
	long result = 0;

	exec.handover.limits = thread->process->limits;
	exec.handover.filtered = space.filtered;
	exec.handover.writes_to_proc = space.writes_to_proc;
	if (exec_prepare(&exec, space.pool, thread->tracer, request->folder, file)) {
		if (!name_program(&exec, request) || is_being_written(exec.handover.program.fd))
			exec.kind = PROGRAM_UNKNOWN;
		else if (exec_hand_over(&exec, space.pool))
			result = attempt(request, exec.image_path);
		exec_give_up(&exec, thread->tracer);
	}
	/* After a bad address or too many arguments, the next attempt is all but sure to fail too.
	 */
	if (result != CALL_ABORTED) {
		bool will_run =
			exec.kind != PROGRAM_UNKNOWN && result != -EFAULT && result != -E2BIG;

		footprint_apply(&thread->process->limits, will_run ? HARD_TOO : 0);
		result = attempt(request, misleads ? file : NULL);
		footprint_refresh(thread);
	}
	shared_store(&thread->tracer->outcome, OUTCOME_EXITED);
	return result;
}

static long execute_request(const struct request *request)
{
	char link[DESCRIPTOR_LINK_SIZE];
	struct exe_path found;
	long result;

	if (!request->path[0] && (request->flags & AT_EMPTY_PATH)) {
		name_descriptor(link, request->folder);
		return execute_file(request, link, false);
	}
	if (!exe_follow(&found, request->folder, request->path))
		return execute_file(request, request->path, false);
	result = execute_file(request, found.path, true);
	exe_release(&found);
	return result;
}

static bool is_refused_link(const struct request *request)
{
	char first;

	return (request->flags & AT_SYMLINK_NOFOLLOW) && request->path[0] &&
	       sys(readlinkat, request->folder, request->path, &first, 1) > 0;
}

static long execute(struct call *call, bool at)
{
	struct request request;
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
	return is_refused_link(&request) ? -ELOOP : execute_request(&request);
}

long call_execve(struct call *call)
{
	return execute(call, false);
}

long call_execveat(struct call *call)
{
	return execute(call, true);
}
