// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/cli.h"
#include "output_file.h"

/* As under perf, the command then prints on standard error, and cannot spoil the recording. */
int output_file_take_stdout(void)
{
	int out = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

	if (out < 0)
		cli_output_failed(errno);
	else if (dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		close(STDOUT_FILENO);
	return out;
}

static bool is_same_file(int first, int second)
{
	struct stat a, b;

	return !fstat(first, &a) && !fstat(second, &b) && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

int output_file_reopen(int out)
{
	struct stat status;
	char path[32];

	if (fstat(out, &status) || !S_ISREG(status.st_mode) || status.st_size ||
	    (fcntl(out, F_GETFL) & O_ACCMODE) == O_RDONLY || is_same_file(out, STDERR_FILENO))
		return -1;
	(void)snprintf(path, sizeof(path), "/proc/self/fd/%d", out);
	return open(path, O_RDWR | O_CLOEXEC);
}

const char *output_file_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : "/var/tmp";
}

int output_file_temporary(struct dstrace_error *error)
{
	const char *folder = output_file_folder();
	char *path = NULL;
	int fd = asprintf(&path, "%s/dstrace.XXXXXX", folder) < 0 ? -1 : mkostemp(path, O_CLOEXEC);

	if (fd < 0) {
		error->code = -errno;
		(void)snprintf(error->message, sizeof(error->message),
			       "cannot keep the trace in %s: %s. Set TMPDIR to another folder.",
			       folder, strerror(errno));
	} else {
		unlink(path);
	}
	free(path);
	return fd;
}

/* The file's header is written last, so nothing can be sent before the end. */
bool output_file_send(int file, int out, bool kept)
{
	static char buffer[128 << 10];
	FILE *stream;
	ssize_t size;

	if (is_same_file(file, out))
		return lseek(out, 0, SEEK_END) >= 0 && !close(out);
	stream = fdopen(out, "w");
	size = stream ? 1 : -1;
	for (off_t at = 0; size > 0; at += size) {
		size = pread(file, buffer, sizeof(buffer), at);
		if (size > 0 && !kept)
			fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, at, size);
		if (size > 0 && !fwrite(buffer, size, 1, stream))
			size = -1;
	}
	if (stream && !fclose(stream) && !size)
		return true;
	cli_output_failed(errno);
	return false;
}
