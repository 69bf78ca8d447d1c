// SPDX-License-Identifier: GPL-2.0
/* unpace PID: turns that follower's pacers off, so that its tasks can overrun, or on again. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MOST_DESCRIPTORS 64

int main(int argc, char **argv)
{
	int follower = argc == 2 ? syscall(SYS_pidfd_open, strtol(argv[1], NULL, 10), 0) : -1;
	int found = 0;

	for (int theirs = 0; theirs < MOST_DESCRIPTORS; theirs++) {
		int fd = syscall(SYS_pidfd_getfd, follower, theirs, 0);

		if (fd >= 0 && fcntl(fd, F_GETSIG) == SIGSTOP)
			found += !fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) ^ O_ASYNC);
	}
	return !found;
}
