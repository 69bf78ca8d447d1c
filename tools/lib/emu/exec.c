// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "emu/exec.h"
#include "emu/files.h"

#define HIDDEN_BIT 0x80

/* The plugin keeps a pointer in a register of MPX. */
#define CPU_MODEL "max,mpx=off"
/* More than QEMU's options and the #! lines can add to a command line. */
#define ADDED_WORDS (16 + 2 * MAX_SCRIPTS)

/* What QEMU and its libraries read before the plugin is loaded. */
static const char *const qemu_variables[] = {
	"QEMU_", "LD_", "GLIBC_TUNABLES=", "MALLOC_", "G_", "GNUTLS_", "P11_KIT_", "NETTLE_",
};

static bool is_qemu_variable(const char *variable, int hidden_bit)
{
	for (size_t i = 0; i < ARRAY_SIZE(qemu_variables); i++) {
		if (variable[0] == (char)(qemu_variables[i][0] | hidden_bit) &&
		    !strncmp(variable + 1, qemu_variables[i] + 1, strlen(qemu_variables[i]) - 1))
			return true;
	}
	return false;
}

void exec_reveal_variable(char *variable)
{
	if (is_qemu_variable(variable, HIDDEN_BIT))
		variable[0] ^= (char)HIDDEN_BIT;
}

static size_t count_words(char *const *words)
{
	size_t count = 0;

	while (words[count])
		count++;
	return count;
}

/* One allocation: the pointers, then the strings. */
static char **hide_qemu_variables(char *const *envp)
{
	size_t count = count_words(envp), size = (count + 1) * sizeof(char *);
	char **copy, *text;

	for (size_t i = 0; i < count; i++)
		size += strlen(envp[i]) + 1;
	copy = calloc(1, size);
	if (!copy)
		return NULL;
	text = (char *)(copy + count + 1);
	for (size_t i = 0; i < count; i++) {
		copy[i] = text;
		text = mempcpy(text, envp[i], strlen(envp[i]) + 1);
		if (is_qemu_variable(envp[i], 0))
			copy[i][0] ^= (char)HIDDEN_BIT;
	}
	return copy;
}

static const char *qemu_for(const struct pool *pool, const struct program *program)
{
	return program->kind == PROGRAM_32 ? pool->files.qemu_32 : pool->files.qemu_64;
}

/* Appends the arguments as the kernel would have made them. */
static void add_arguments(const char **word, const struct exec_call *call)
{
	const struct program *program = &call->program;

	for (size_t i = program->script_count; i--;) {
		*word++ = program->scripts[i].interpreter;
		if (program->scripts[i].argument)
			*word++ = program->scripts[i].argument;
	}
	*word++ = program->script_count ? call->path : call->argv[0] ?: "";
	for (size_t i = 1; call->argv[0] && call->argv[i]; i++)
		*word++ = call->argv[i];
}

static void run_qemu(const char *qemu, const char *plugin, const char *elf,
		     const struct exec_call *call)
{
	const char *options[] = { qemu, "-cpu", CPU_MODEL, "-L", "/", "-plugin", plugin, "-0" };
	const char **argv = calloc(count_words(call->argv) + ADDED_WORDS, sizeof(char *));
	char **envp = hide_qemu_variables(call->envp);

	if (argv && envp) {
		const char **rest = mempcpy(argv, options, sizeof(options));

		/* argv[0] is the value of -0, and the file stands in its place. */
		add_arguments(rest + 1, call);
		rest[0] = rest[1];
		rest[1] = elf;
		execve(qemu, (char *const *)argv, envp);
	}
	free(argv);
	free(envp);
}

/* In QEMU's options a comma is written twice. */
static void name_plugin(char *option, const char *path, int fd, uint32_t index)
{
	option = stpcpy(option, "file=");
	for (; *path; path++) {
		if (*path == ',')
			*option++ = ',';
		*option++ = *path;
	}
	sprintf(option, ",pool=%d,tracer=%u", fd, index);
}

static bool leave_to_kernel(struct emu_tracer *tracer, enum pool_miss why)
{
	tracer->miss = why;
	tracer->outcome = OUTCOME_NATIVE;
	return false;
}

bool exec_prepare(struct pool *pool, struct emu_tracer *tracer, struct exec_call *call)
{
	program_examine(&call->program, call->path);
	if (call->program.kind == PROGRAM_PRIVILEGED) {
		tracer->outcome = OUTCOME_PRIVILEGED;
		return false;
	}
	if (call->program.kind == PROGRAM_OTHER)
		return leave_to_kernel(tracer, MISS_FOREIGN);
	if (!*qemu_for(pool, &call->program))
		return leave_to_kernel(tracer, MISS_NO_QEMU);
	if (!pool_is_read(pool) || access(pool->files.plugin, R_OK))
		return leave_to_kernel(tracer, MISS_NO_ACCESS);
	tracer->outcome = OUTCOME_EMULATED;
	return true;
}

void exec_emulator(struct pool *pool, struct emu_tracer *tracer, const struct exec_call *call,
		   const sigset_t *blocked)
{
	char elf[PATH_MAX], plugin[2 * PATH_MAX + 64];
	int fd = pool_reopen(pool), nameless = -1;

	/* QEMU answers /proc/self/exe from this path, whatever the program does meanwhile. */
	if (!realpath(call->program.path, elf)) {
		nameless = open(call->program.path, O_RDONLY);
		snprintf(elf, sizeof(elf), "/proc/self/fd/%d", nameless);
	}
	if (fd >= 0 && !access(elf, R_OK)) {
		snprintf(tracer->name, sizeof(tracer->name), "%s", basename(call->path));
		tracer->blocked = *blocked;
		name_plugin(plugin, pool->files.plugin, fd, tracer->index);
		run_qemu(qemu_for(pool, &call->program), plugin, elf, call);
	}
	if (nameless >= 0)
		close(nameless);
	if (fd >= 0)
		close(fd);
	leave_to_kernel(tracer, MISS_NO_ACCESS);
}

struct command_line {
	struct pool *pool;
	struct emu_tracer *tracer;
	char *const *argv;
};

static int execute_file(const struct command_line *command, const char *path, char *const *argv)
{
	struct exec_call call = { .path = path, .argv = argv, .envp = environ };
	sigset_t all, blocked;

	if (exec_prepare(command->pool, command->tracer, &call)) {
		sigfillset(&all);
		sigprocmask(SIG_SETMASK, &all, &blocked);
		exec_emulator(command->pool, command->tracer, &call, &blocked);
		sigprocmask(SIG_SETMASK, &blocked, NULL);
	}
	execv(path, argv);
	tracer_cancel_exec(command->tracer);
	return -errno;
}

/* As for execvp(), a file of no known format is a shell script. */
static int attempt_command(const char *path, void *context)
{
	const struct command_line *command = context;
	int result = execute_file(command, path, command->argv);
	size_t count = count_words(command->argv);
	const char **argv = result == -ENOEXEC ? calloc(count + 2, sizeof(char *)) : NULL;

	if (!argv)
		return result;
	memcpy(argv + 1, command->argv, count * sizeof(char *));
	argv[0] = _PATH_BSHELL;
	argv[1] = path;
	result = execute_file(command, _PATH_BSHELL, (char *const *)argv);
	free(argv);
	return result;
}

int exec_command(struct pool *pool, struct emu_tracer *tracer, char *const *argv)
{
	struct command_line command = { pool, tracer, argv };

	return search_path(argv[0], attempt_command, &command);
}
