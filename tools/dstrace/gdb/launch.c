// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/cli.h"
#include "history/folder.h"
#include "launch.h"
#include "server.h"

#define EXIT_NOT_FOUND 127
#define EXIT_SIGNAL    128

/* So that the command works wherever it is copied to. */
__asm__(".pushsection .rodata\n"
	"replay_script: .incbin \"tools/gdb/dstrace-replay.py\"\n"
	".byte 0\n"
	".popsection");
extern const char replay_script[] __attribute__((visibility("hidden")));

static pid_t child;

static void pass_on(int signal)
{
	if (signal != SIGCHLD)
		kill(child, signal);
}

/* Through @folder, which GDB inherits: $TMPDIR may be too long for a socket, or need quotes. */
static int listen_in(int folder)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	(void)snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/socket",
		       folder);
	if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof(address)) || listen(fd, 1))
		folder_failed();
	return fd;
}

static void __attribute__((noreturn)) run_gdb(const char *gdb, int folder, char **arguments)
{
	LIST(const char *) words = { 0 };
	const char *ours[] = {
		gdb,   "-q",
		"-ex", must_print("source /proc/self/fd/%d/dstrace-replay.py", folder),
		"-ex", must_print("dstrace-open /proc/self/fd/%d/socket", folder),
	};

	for (size_t i = 0; i < sizeof(ours) / sizeof(*ours); i++)
		list_add(&words, ours[i]);
	do
		list_add(&words, *arguments);
	while (*arguments++);
	execvp(gdb, (char **)words.at);
	cli_message(
		"cannot run %s: %s. Install GDB 13 or later with Python, or name it with --gdb.",
		gdb, strerror(errno));
	_exit(EXIT_NOT_FOUND);
}

/* -1 if GDB has ended first. SIGCHLD is blocked, but not in @waiting. */
static int wait_for_gdb(int listener, const sigset_t *waiting)
{
	struct pollfd wanted = { listener, POLLIN, 0 };
	siginfo_t ended = { 0 };

	while (!waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT) && !ended.si_pid) {
		if (ppoll(&wanted, 1, NULL, waiting) > 0)
			return accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	}
	return -1;
}

int launch_gdb(struct session *session, const char *gdb, char **arguments)
{
	int folder = open(folder_path(), O_PATH | O_DIRECTORY), listener = listen_in(folder);
	sigset_t ending, waiting;
	int fd, status = 0;

	free(folder_write("dstrace-replay.py", replay_script, strlen(replay_script)));
	(void)signal(SIGCHLD, pass_on);
	child = fork();
	if (!child)
		run_gdb(gdb, folder, arguments);
	if (child < 0) {
		cli_message("cannot start %s: %s", gdb, strerror(errno));
		return EXIT_FAILURE;
	}
	/* The keys of the terminal are for GDB. */
	(void)signal(SIGINT, SIG_IGN);
	(void)signal(SIGQUIT, SIG_IGN);
	(void)signal(SIGPIPE, SIG_IGN);
	(void)signal(SIGTERM, pass_on);
	(void)signal(SIGHUP, pass_on);
	sigemptyset(&ending);
	sigaddset(&ending, SIGCHLD);
	sigprocmask(SIG_BLOCK, &ending, &waiting);
	sigdelset(&waiting, SIGCHLD);
	fd = wait_for_gdb(listener, &waiting);
	close(listener);
	if (fd >= 0) {
		server_run(session, fd, fd);
		close(fd);
	}
	waitpid(child, &status, 0);
	return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNAL + WTERMSIG(status);
}
