// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/cli.h"
#include "output_file.h"
#include "same_input.h"

static bool fail(int cause)
{
	cli_message("cannot save standard input for the next run: %s. Redirect it from a file.",
		    strerror(cause));
	return false;
}

bool same_input_open(struct same_input *input)
{
	struct dstrace_error error = DSTRACE_ERROR_INIT;
	struct stat status;

	*input = (struct same_input){ .offset = lseek(STDIN_FILENO, 0, SEEK_CUR), .source = -1 };
	if (fstat(STDIN_FILENO, &status) || !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
		return true;
	input->saved = output_file_temporary(&error);
	if (input->saved < 0) {
		cli_message("%s", error.message);
		return false;
	}
	input->source = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	return input->source >= 0 || fail(errno);
}

/* False if the run ends first. */
static bool wait_for(int fd, short event, int lifeline)
{
	struct pollfd polled[] = { { fd, event, 0 }, { lifeline, POLLIN, 0 } };

	while (poll(polled, 2, -1) < 0 && errno == EINTR)
		continue;
	return !polled[1].revents;
}

/* Returns 0 or an errno. */
static int feed(const struct same_input *input, int to, int lifeline)
{
	static char buffer[64 << 10];

	fcntl(to, F_SETFL, O_NONBLOCK);
	for (off_t at = 0; wait_for(to, POLLOUT, lifeline);) {
		ssize_t size = pread(input->saved, buffer, sizeof(buffer), at);

		if (!size && wait_for(input->source, POLLIN, lifeline)) {
			size = read(input->source, buffer, sizeof(buffer));
			errno = size > 0 ? ENOSPC : errno;
			if (size > 0 && pwrite(input->saved, buffer, size, at) != size)
				return errno;
		}
		if (size > 0)
			size = write(to, buffer, size);
		if (!size || (size < 0 && errno != EAGAIN))
			break;
		at += size > 0 ? size : 0;
	}
	return 0;
}

bool same_input_begin_run(struct same_input *input)
{
	int data[2], lifeline[2];

	if (input->offset >= 0)
		lseek(STDIN_FILENO, input->offset, SEEK_SET);
	if (input->source < 0)
		return true;
	if (pipe2(data, O_CLOEXEC) || pipe2(lifeline, O_CLOEXEC) || (input->feeder = fork()) < 0)
		return fail(errno);
	if (!input->feeder) {
		close(data[0]);
		close(lifeline[1]);
		_exit(feed(input, data[1], lifeline[0]));
	}
	dup2(data[0], STDIN_FILENO);
	close(data[0]);
	close(data[1]);
	close(lifeline[0]);
	input->lifeline = lifeline[1];
	return true;
}

bool same_input_end_run(struct same_input *input)
{
	int status = 0;

	if (!input->feeder)
		return true;
	/* Closing is not enough, since a process that the recorder forked may have a copy. */
	if (write(input->lifeline, "", 1) < 0 && errno != EPIPE)
		return fail(errno);
	close(input->lifeline);
	waitpid(input->feeder, &status, 0);
	input->feeder = 0;
	return !WEXITSTATUS(status) || fail(WEXITSTATUS(status));
}
