// SPDX-License-Identifier: GPL-2.0
/* Waits in a call that is never restarted, while a child exits. That must not disturb it. */
#include <err.h>
#include <sys/epoll.h>
#include <unistd.h>

int main(void)
{
	struct epoll_event event;

	if (!fork()) {
		usleep(100000);
		_exit(0);
	}
	if (epoll_wait(epoll_create1(0), &event, 1, 500))
		err(1, "epoll_wait");
	return 0;
}
