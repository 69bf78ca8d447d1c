// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* Joining what is already running: the threads of a process, the caller, or CPUs. */
#include <string.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "base/error.h"
#include "live/mapped_files.h"
#include "live/ranges.h"
#include "live/running.h"
#include "live/sizes.h"
#include "live/tracers.h"
#include "live/triggers.h"

/* A listing of /proc can skip a thread while others exit. */
#define QUIET_PASSES 2
#define MAX_PASSES   1000

/* How long before the trace the existing names and mappings are dated. Each takes 1 ns. */
#define PROLOGUE_NS 1000000

static int explain_ptrace(pid_t pid, pid_t tid, struct dstrace_error *error)
{
	pid_t debugger = read_status_number(tid, "TracerPid:");

	if (debugger > 0)
		return dstrace_fail(error, -EPERM,
				    "cannot attach to process %d: process %d is debugging it; "
				    "detach that first",
				    pid, debugger);
	if (read_status_number(tid, "VmSize:") < 0)
		return dstrace_fail(error, -EPERM,
				    "cannot attach to %d: it is a kernel thread; trace its CPU",
				    pid);
	if (read_status_number(tid, "Uid:") != getuid())
		return dstrace_fail(error, -EPERM,
				    "no permission to trace process %d: it is another user's; "
				    "run as that user, or as root",
				    pid);
	return dstrace_fail(error, -EPERM,
			    "no permission to ptrace process %d: it is privileged, or "
			    "kernel.yama.ptrace_scope forbids it; run as root",
			    pid);
}

/* 1 if it is traced now, and 0 if it was already; -ESRCH if it has gone. */
static int attach_thread(struct dstrace_recorder *recorder, pid_t pid,
			 struct dstrace_ioc_attach request, struct dstrace_error *error)
{
	char why[DSTRACE_TEXT_SIZE];
	int result = recorder->source.ops->join(&recorder->source, &request, why);

	if (result == -ESRCH || (result == SOURCE_NO_PTRACE && thread_is_dead(request.tid)))
		return -ESRCH;
	if (result == SOURCE_NO_PTRACE)
		return explain_ptrace(pid, request.tid, error);
	if (result && result != -EEXIST)
		return dstrace_fail(error, result, "cannot trace process %d: %s", pid, why);
	return !result;
}

static bool is_traced(const struct dstrace_recorder *recorder, pid_t tid)
{
	for (size_t i = 0; i < recorder->tracers.count; i++) {
		if (recorder->tracers.at[i]->tid == tid)
			return true;
	}
	return false;
}

/* Returns whether a thread was found untraced, and so may have made others. */
static int attach_pass(struct dstrace_recorder *recorder, pid_t pid, id_list *tids,
		       struct dstrace_error *error)
{
	int result = list_threads(pid, tids);
	struct dstrace_ioc_attach request = recorder_request(recorder, tids->count);
	bool found = false;

	if (result && result != -ESRCH)
		return dstrace_fail(error, result, "cannot list the threads of process %d: %s", pid,
				    strerror(-result));
	request.flags |= DSTRACE_F_START;
	for (size_t i = 0; i < tids->count; i++) {
		result = recorder_collect(recorder, error);
		if (result)
			return result;
		request.tid = tids->at[i];
		if (is_traced(recorder, request.tid))
			continue;
		result = attach_thread(recorder, pid, request, error);
		if (result < 0 && result != -ESRCH)
			return result;
		found |= result == 1;
		/*
		 * A thread that has exited may have been traced by following. A zombie leader stays
		 * in /proc, and does not count.
		 */
		if (result == -ESRCH && request.tid != pid)
			found |= recorder_collect(recorder, NULL) ||
				 !is_traced(recorder, request.tid);
	}
	return recorder_collect(recorder, error) ?: found;
}

/* The names and mappings that @pid already had, dated just before the first tracer. */
static int write_prologue(struct dstrace_recorder *recorder, pid_t pid,
			  struct dstrace_writer *writer, struct dstrace_error *error)
{
	const struct dstrace_log_header *first =
		log_record(recorder->tracers.at[0]->rings.log.base, 0);

	recorder->merge.writer = writer;
	recorder->merge.error = error;
	return write_running_tasks(&recorder->merge, pid, first->time - PROLOGUE_NS);
}

/*
 * The source follows each thread that a traced thread creates, so after some passes over /proc no
 * untraced thread is left.
 */
int dstrace_recorder_attach(struct dstrace_recorder *recorder, pid_t pid,
			    struct dstrace_writer *writer, struct dstrace_error *error)
{
	pid_t process = pid > 0 ? read_status_number(pid, "Tgid:") : -1;
	int result = 0, quiet = 0;
	id_list tids = {};

	if (process < 0)
		return dstrace_fail(error, -ESRCH, "there is no process %d", pid);
	if (process == getpid())
		return dstrace_fail(error, -EINVAL,
				    "a recorder cannot attach to its own process; "
				    "dstrace_recorder_attach_self() traces one thread of it");

	files_ask(recorder);
	files_read_early(writer, process);
	result = triggers_resolve(recorder, NULL, process, error);
	for (int pass = 0; pass < MAX_PASSES && quiet < QUIET_PASSES && result >= 0; pass++) {
		result = attach_pass(recorder, process, &tids, error);
		quiet = result ? 0 : quiet + 1;
	}
	free(tids.at);
	if (result < 0)
		return result;
	if (!recorder->tracers.count)
		return dstrace_fail(error, -ESRCH, "process %d has exited", pid);
	recorder_remind(recorder);
	/* A translator logs the mappings itself, and knows which are its own. */
	return recorder->source.ops->writes_journal
		       ? 0
		       : write_prologue(recorder, process, writer, error);
}

int dstrace_recorder_attach_self(struct dstrace_recorder *recorder, struct dstrace_writer *writer,
				 struct dstrace_error *error)
{
	struct dstrace_ioc_attach request;
	char why[DSTRACE_TEXT_SIZE];
	int result;

	if (!recorder->source.ops->attach || (recorder->options.flags & DSTRACE_TRACE_PER_CPU))
		return dstrace_fail(
			error, -EINVAL,
			"to trace the calling thread, set neither EMULATED nor PER_CPU nor PERF_EVENT");
	result = triggers_resolve(recorder, NULL, getpid(), error);
	if (result)
		return result;
	files_ask(recorder);
	request = recorder_request(recorder, 1);
	/* Follow no child: it would pause for this reader, which may be in wait() for it. */
	request.flags &= ~(DSTRACE_F_FOLLOW | DSTRACE_F_LOSSLESS | DSTRACE_F_MOMENTS);
	recorder->traces_self = true;
	result = recorder->source.ops->attach(&recorder->source, &request, why);
	if (result)
		return dstrace_fail(error, result, "cannot trace this thread: %s", why);

	/* All this comes before the start, to keep it out of the trace. */
	result = recorder_collect(recorder, error);
	result = result ?: write_prologue(recorder, getpid(), writer, error);
	return result
		       ?: recorder->source.ops->control(&recorder->source, DSTRACE_IOC_START,
							DSTRACE_ALL, error);
}

static bool is_listed(const int *cpus, size_t count, int cpu)
{
	for (size_t i = 0; i < count; i++) {
		if (cpus[i] == cpu)
			return true;
	}
	return false;
}

/* A task can map its code on one CPU and run it on another, so the others keep a log. */
static int attach_other_cpus(struct dstrace_recorder *recorder,
			     const struct dstrace_ioc_attach *traced, const int *cpus, size_t count,
			     char *why)
{
	struct dstrace_ioc_attach request = {
		.unit = DSTRACE_UNIT_NONE,
		.flags = traced->flags & (DSTRACE_F_OVERWRITE_DATA | DSTRACE_F_SAVE_CODE |
					  DSTRACE_F_DATA_MAPS | DSTRACE_F_FILES),
		.tid = -1,
		.data_size = DSTRACE_MIN_RING_SIZE,
		.log_size = traced->log_size,
	};
	int result = 0;

	for (request.cpu = 0; !result && request.cpu < get_nprocs_conf(); request.cpu++) {
		if (!is_listed(cpus, count, request.cpu))
			result = recorder->source.ops->attach(&recorder->source, &request, why);
		if (result == -ENODEV)
			result = 0;
	}
	return result;
}

static int start_cpus(struct dstrace_recorder *recorder, struct dstrace_error *error)
{
	int result = 0;

	for (size_t i = 0; i < recorder->tracers.count && !result; i++) {
		const struct mapped_tracer *tracer = recorder->tracers.at[i];

		if (!tracer->feed.log_only)
			result = recorder->source.ops->control(&recorder->source, DSTRACE_IOC_START,
							       tracer->rings.id, error);
	}
	return result;
}

int dstrace_recorder_attach_cpus(struct dstrace_recorder *recorder, const int *cpus, size_t count,
				 struct dstrace_writer *writer, struct dstrace_error *error)
{
	struct dstrace_ioc_attach request;
	char why[DSTRACE_TEXT_SIZE];
	int result;

	if (!(recorder->options.flags & DSTRACE_TRACE_PER_CPU) || !count)
		return dstrace_fail(error, -EINVAL, "tracing CPUs needs PER_CPU, and a CPU");
	result = ranges_resolve(recorder, NULL, 0, error);
	if (result)
		return result;
	files_ask(recorder);
	files_read_early(writer, EVERY_PROCESS);
	request = recorder_request(recorder, count);
	request.tid = -1;
	result = attach_other_cpus(recorder, &request, cpus, count, why);
	for (size_t i = 0; i < count && !result; i++) {
		request.cpu = cpus[i];
		if (!is_listed(cpus, i, cpus[i]))
			result = recorder->source.ops->attach(&recorder->source, &request, why);
	}
	if (result)
		return dstrace_fail(error, result, "%s", why);
	result = recorder_collect(recorder, error);
	/* Before the start, or a process could leave branches and exit with its mappings unread. */
	result = result ?: write_prologue(recorder, EVERY_PROCESS, writer, error);
	return result ?: start_cpus(recorder, error);
}
