// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * Running a command under the recorder. The child itself asks to be traced, from its exec on. With
 * the module this needs no ptrace, so it works under a debugger and with any Yama setting.
 */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/caller.h"
#include "live/mapped_files.h"
#include "live/sizes.h"
#include "live/tracers.h"
#include "live/triggers.h"

struct failure {
	int attach_errno;
	int exec_errno;
	char why[DSTRACE_TEXT_SIZE];
};

static __attribute__((noreturn)) void become_command(const struct source *source,
						     const struct dstrace_ioc_attach *request,
						     const struct dstrace_launch *launch,
						     int report)
{
	struct failure failure = {};

	if (request)
		failure.attach_errno = -source->ops->attach_child(source, request, failure.why);
	if (!failure.attach_errno) {
		if (launch->prepare)
			launch->prepare(launch->context);
		failure.exec_errno = -source->ops->execute(source, launch->argv);
	}
	_exit(write(report, &failure, sizeof(failure)) < 0 ? 126 : 127);
}

/* Only an exec that has succeeded logs anything after the first record. */
static bool has_executed(const struct dstrace_recorder *recorder)
{
	const struct ring *log;

	if (!recorder->tracers.count)
		return false;
	log = &recorder->tracers.at[0]->rings.log;
	if (ring_head(log) == log_record(log->base, 0)->size)
		return false;
	return log_record(log->base, log_record(log->base, 0)->size)->type == DSTRACE_LOG_EXEC;
}

/* The exec closes @report, but may be paused for us first; so watch the log too. */
static int wait_for_exec(struct dstrace_recorder *recorder, int report, bool traced,
			 struct failure *failure, struct dstrace_error *error)
{
	struct pollfd watched[] = { { report, POLLIN, 0 }, { recorder->source.fd, POLLIN, 0 } };
	int result = 0;

	while (!result && !(traced && has_executed(recorder))) {
		if (poll(watched, traced ? 2 : 1, -1) < 0 && errno != EINTR)
			return dstrace_fail(error, -errno, "cannot wait: %s", strerror(errno));
		result = recorder_collect(recorder, error);
		if (!result && watched[0].revents && read(report, failure, sizeof(*failure)) >= 0)
			break;
	}
	return result;
}

static int explain(const struct failure *failure, const char *command, struct dstrace_error *error)
{
	if (failure->attach_errno)
		return dstrace_fail(error, -failure->attach_errno, "%s", failure->why);
	if (failure->exec_errno == ENOENT && !strchr(command, '/'))
		return dstrace_fail(error, -ENOENT,
				    "cannot run %s: no such program in PATH; for one in this "
				    "folder, write ./%s",
				    command, command);
	if (failure->exec_errno == ENOENT && access(command, F_OK) == 0)
		return dstrace_fail(error, -ENOENT, "cannot run %s: its interpreter is missing",
				    command);
	if (failure->exec_errno)
		return dstrace_fail(error, -failure->exec_errno, "cannot run %s: %s", command,
				    strerror(failure->exec_errno));
	return 0;
}

static int run_command(struct dstrace_recorder *recorder, struct dstrace_launch *launch,
		       struct dstrace_error *error)
{
	bool traced = !(recorder->options.flags & DSTRACE_TRACE_PER_CPU);
	struct dstrace_ioc_attach request;
	struct failure failure = {};
	int report[2], result;

	if (!launch->argv || !launch->argv[0])
		return dstrace_fail(error, -EINVAL, "there is no command to run");
	result = traced ? triggers_resolve(recorder, launch->argv[0], 0, error) : 0;
	if (result)
		return result;
	files_ask(recorder);
	request = recorder_request(recorder, 1);
	if (pipe2(report, O_CLOEXEC))
		return dstrace_fail(error, -errno, "cannot make a pipe: %s", strerror(errno));
	request.flags |= DSTRACE_F_START_ON_EXEC;

	launch->pid = fork();
	if (!launch->pid)
		become_command(&recorder->source, traced ? &request : NULL, launch, report[1]);
	result = launch->pid > 0 ? 0
				 : dstrace_fail(error, -errno, "cannot fork: %s", strerror(errno));
	close(report[1]);
	if (!result)
		result = wait_for_exec(recorder, report[0], traced, &failure, error);
	close(report[0]);
	recorder_remind(recorder);

	launch->exec_errno = failure.exec_errno;
	if (!result)
		result = explain(&failure, launch->argv[0], error);
	if (result && launch->pid > 0) {
		kill(launch->pid, SIGKILL);
		waitpid(launch->pid, NULL, 0);
	}
	return result;
}

int dstrace_recorder_launch(struct dstrace_recorder *recorder, struct dstrace_launch *theirs,
			    struct dstrace_error *error)
{
	struct dstrace_launch launch;
	int result = check_room(theirs, offsetofend(struct dstrace_launch, exec_errno), error)
			     ?: dstrace_copy_struct(&launch, sizeof(launch), theirs, error);

	if (result)
		return result;
	launch.pid = launch.exec_errno = 0;
	result = run_command(recorder, &launch, error);
	theirs->pid = launch.pid;
	theirs->exec_errno = launch.exec_errno;
	return result;
}
