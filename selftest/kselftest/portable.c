// SPDX-License-Identifier: GPL-2.0
/* Of the module as it is built for upstream kernels, where SIGSTOP holds a task. */
#include "harness.h"
#include "reader.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

#define SMALL DSTRACE_MIN_RING_SIZE

static void wait_until_stopped(pid_t child)
{
	int status;

	MUST(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
}

/* The exec went unseen, and so would that of a setuid program. */
TEST(a_child_that_was_continued_into_an_exec_is_not_followed)
{
	struct dstrace_ioc_next first, second;
	struct tracer parent;
	pid_t child;

	/* Room for two tracers: the second child must wait for the first one's memory. */
	become_ordinary(2 * (PAGE + 2 * SMALL));
	parent = new_tracer(plain_request(DSTRACE_F_FOLLOW | DSTRACE_F_LOSSLESS, SMALL));
	child = fork();
	if (!child)
		_exit(0);
	wait_for(child);
	first = announcement(parent.device);
	ASSERT_EQ(child, first.tid);

	child = fork();
	if (!child) {
		execl("/bin/sh", "sh", "-c", "kill -STOP $$", NULL);
		_exit(1);
	}
	wait_until_stopped(child);
	kill(child, SIGCONT);
	wait_until_stopped(child);
	MUST(!ioctl(parent.device, DSTRACE_IOC_RELEASE, first.id));
	EXPECT_EQ(0, wait_for(child));

	second = announcement(parent.device);
	EXPECT_EQ(0, second.id);
	EXPECT_EQ(1, second.missed);
	EXPECT_TRUE(strstr(second.missed_reason, "SIGCONT"));
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

int main(int argc, char **argv)
{
	return run_tests(argc, argv);
}
