// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "emu/exec.h"
#include "emu/files.h"
#include "emu/launch.h"

struct command_line {
	struct pool *pool;
	struct emu_tracer *tracer;
	char *const *argv;
};

static void keep_limits(struct own_limits *limits)
{
	for (enum own_limit_kind kind = 0; kind < LIMIT_KINDS; kind++) {
		syscall(SYS_prlimit64, 0, limit_resource(kind), NULL, &limits->of[kind]);
		limits->kept |= limits->of[kind].soft != NO_LIMIT;
	}
}

static int execute_file(const struct command_line *command, const char *path, char *const *argv)
{
	struct exec exec = {};

	if (strlen(path) >= PATH_MAX)
		return -ENAMETOOLONG;
	if (syscall(SYS_execve, path, UNREADABLE_ARGUMENTS, NULL) && errno != EFAULT)
		return -errno;
	memcpy(exec.handover.path, path, strlen(path));
	keep_limits(&exec.handover.limits);
	exec_name(&exec.handover, path);
	if (exec_prepare(&exec, command->pool, command->tracer, AT_FDCWD, path)) {
		if (exec_hand_over(&exec, command->pool))
			execv(exec.image_path, argv);
		exec_give_up(&exec, command->tracer);
	}
	execv(path, argv);
	shared_store(&command->tracer->outcome, OUTCOME_EXITED);
	return -errno;
}

/* As for execvp(), a file of no known format is a shell script. */
static int attempt_command(const char *path, void *context)
{
	const struct command_line *command = context;
	int result = execute_file(command, path, command->argv);
	const char **argv;
	size_t count = 0;

	while (command->argv[count])
		count++;
	argv = result == -ENOEXEC ? calloc(count + 2, sizeof(char *)) : NULL;
	if (!argv)
		return result;
	memcpy(argv + 1, command->argv, count * sizeof(char *));
	argv[0] = _PATH_BSHELL;
	argv[1] = path;
	result = execute_file(command, _PATH_BSHELL, (char *const *)argv);
	free(argv);
	return result;
}

int launch_command(struct pool *pool, struct emu_tracer *tracer, char *const *argv)
{
	struct command_line command = { pool, tracer, argv };

	return search_path(argv[0], attempt_command, &command);
}
