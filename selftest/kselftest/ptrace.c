// SPDX-License-Identifier: GPL-2.0
/*
 * ptrace requests 40 to 45. Built once to call ptrace_bts(), and once with
 * PRELOADED, as a program that knows only ptrace().
 */
#include "debugger.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

#define SLOT sizeof(struct record)

/* The limit has room for one such buffer, and not for two. */
#define BIG	 (600 * KIB)
#define LOCKABLE (1024 * KIB)

static struct records records;
static long all_steps;

TEST(requests_need_a_stopped_tracee_with_a_buffer)
{
	pid_t tracee = fork_sleeper();
	char room[SLOT];

	EXPECT_EQ(-ESRCH, configure(tracee, PAGE, ALLOC | TRACE, 0));
	seize_and_stop(tracee);
	for (int request = STATUS; request <= DRAIN; request++)
		EXPECT_EQ(-ESRCH, bts(request, tracee, room, sizeof(room)));
	EXPECT_EQ(16, configure(tracee, PAGE, ALLOC | TRACE, 0));
	EXPECT_EQ(-EIO, bts(DRAIN + 1, tracee, room, sizeof(room)));

	MUST(!ptrace(PTRACE_CONT, tracee, NULL, NULL));
	for (int request = CONFIG; request <= DRAIN; request++)
		EXPECT_EQ(-ESRCH, bts(request, tracee, room, sizeof(room)));
}

TEST(config_and_status)
{
	struct config config = { PAGE, ALLOC | TRACE, 0, 0 }, status[2] = {};
	pid_t tracee = start_loops();

	EXPECT_EQ(-EIO, bts(CONFIG, tracee, &config, 15));
	EXPECT_EQ(-EFAULT, bts(CONFIG, tracee, BAD_POINTER, 16));
	EXPECT_EQ(-EINVAL, configure(tracee, PAGE, TRACE, 0));
	EXPECT_EQ(-EINVAL, configure(tracee, 0, ALLOC | TRACE, 0));
	EXPECT_EQ(-EINVAL, configure(tracee, SLOT - 1, ALLOC | TRACE, 0));
	EXPECT_EQ(-EINVAL, configure(tracee, PAGE, ALLOC | TRACE | SIGNAL, 0));
	EXPECT_EQ(-ENOMEM, configure(tracee, UINT32_MAX, ALLOC | TRACE, 0));
	EXPECT_EQ(16, bts(CONFIG, tracee, &config, 100));

	EXPECT_EQ(-EIO, bts(STATUS, tracee, status, 15));
	EXPECT_EQ(-EFAULT, bts(STATUS, tracee, BAD_POINTER, 16));
	EXPECT_EQ(16, bts(STATUS, tracee, status, sizeof(status)));
	EXPECT_EQ(PAGE / 24 * 24, status[0].size);
	EXPECT_EQ(TRACE, status[0].flags);
	EXPECT_EQ(24, status[0].bts_size);
	EXPECT_EQ(0, status[1].size);

	/* Without ALLOC the size stays, and the buffer is rewound. */
	resume(tracee);
	EXPECT_LT(0, bts(SIZE, tracee, NULL, 0));
	EXPECT_EQ(16, configure(tracee, 48, TRACE | SCHED | SIGNAL, SIGUSR1));
	EXPECT_EQ(0, bts(SIZE, tracee, NULL, 0));
	EXPECT_EQ(16, bts(STATUS, tracee, status, 16));
	EXPECT_EQ(PAGE / 24 * 24, status[0].size);
	EXPECT_EQ(TRACE | SCHED | SIGNAL, status[0].flags);
	EXPECT_EQ(SIGUSR1, status[0].signal);

	EXPECT_EQ(0, configure(tracee, 0, ALLOC, 0));
	EXPECT_EQ(-ESRCH, bts(SIZE, tracee, NULL, 0));
}

TEST(a_whole_run_equals_single_stepping)
{
	pid_t tracee = start_loops();
	struct record record;
	long size;

	ASSERT_EQ(16, configure(tracee, MAX_RECORDS * SLOT, ALLOC | TRACE, 0));
	resume(tracee);
	size = bts(SIZE, tracee, BAD_POINTER, 1);
	EXPECT_EQ(24, bts(GET, tracee, &record, size - 1));
	EXPECT_EQ(BRANCH, record.qualifier);
	EXPECT_EQ(24, bts(GET, tracee, &record, size));
	EXPECT_EQ(INVALID, record.qualifier);

	EXPECT_EQ(size, drain_more(tracee, &records));
	size = match_steps(&records, &all_steps);
	EXPECT_EQ(all_steps, size);
	EXPECT_LT(9000, size);
}

TEST(a_wrapped_buffer_is_counted_read_and_drained_whole)
{
	pid_t tracee = start_loops();
	struct record by_age[101];

	ASSERT_EQ(16, configure(tracee, 101 * SLOT + 23, ALLOC | TRACE, 0));
	resume(tracee);
	EXPECT_EQ(101, bts(SIZE, tracee, NULL, 0));
	for (int age = 0; age < 101; age++)
		EXPECT_EQ(24, bts(GET, tracee, &by_age[age], age));
	EXPECT_EQ(-EINVAL, bts(GET, tracee, by_age, 101));
	EXPECT_EQ(-EINVAL, bts(GET, tracee, by_age, -1));
	EXPECT_EQ(-EFAULT, bts(GET, tracee, BAD_POINTER, 0));

	EXPECT_EQ(-EIO, bts(DRAIN, tracee, records.at, 101 * SLOT - 1));
	EXPECT_EQ(INVALID, records.at[0].qualifier);
	EXPECT_EQ(-EFAULT, bts(DRAIN, tracee, BAD_POINTER, 101 * SLOT));
	EXPECT_EQ(101, drain_more(tracee, &records));
	EXPECT_LT(50, match_steps(&records, &all_steps));
	for (int age = 0; age < 101; age++)
		EXPECT_EQ(0, memcmp(&by_age[age], &records.at[100 - age], SLOT));

	EXPECT_EQ(0, bts(SIZE, tracee, NULL, 0));
	EXPECT_EQ(0, drain_more(tracee, &records));
}

TEST(clear_zeroes_and_rewinds)
{
	pid_t tracee = start_loops();
	struct record record;

	ASSERT_EQ(16, configure(tracee, PAGE, ALLOC | TRACE, 0));
	resume(tracee);
	EXPECT_EQ(0, bts(CLEAR, tracee, BAD_POINTER, 1));
	EXPECT_EQ(0, bts(SIZE, tracee, NULL, 0));
	EXPECT_EQ(24, bts(GET, tracee, &record, 0));
	EXPECT_EQ(0, record.qualifier | record.from | record.to);
}

static void check_timestamps(struct __test_metadata *_metadata, uint32_t flags)
{
	pid_t tracee = start_loops();
	uint64_t clock = now(), due = ARRIVES;
	long matched;

	ASSERT_EQ(16, configure(tracee, MAX_RECORDS * SLOT, ALLOC | flags, 0));
	resume(tracee);
	ASSERT_LE(2, drain_more(tracee, &records));
	for (const struct record *at = records.at; at < records.at + records.count; at++) {
		if (at->qualifier == BRANCH && due == DEPARTS)
			continue;
		ASSERT_EQ(due, at->qualifier);
		EXPECT_EQ(tracee, (pid_t)at->to);
		EXPECT_LE(clock, at->from);
		clock = at->from;
		due = due == ARRIVES ? DEPARTS : ARRIVES;
	}
	EXPECT_EQ(ARRIVES, due);
	EXPECT_GE(now(), clock);
	matched = match_steps(&records, &all_steps);
	EXPECT_EQ(flags & TRACE ? all_steps : 0, matched);
}

TEST(branches_lie_between_an_arrival_and_a_departure)
{
	check_timestamps(_metadata, TRACE | SCHED);
}

TEST(timestamps_work_alone)
{
	check_timestamps(_metadata, SCHED);
}

static void check_overflow_signal(struct __test_metadata *_metadata, long slots, uint32_t flags)
{
	pid_t tracee = start_loops();
	long signals = 0, matched;

	ASSERT_EQ(16, configure(tracee, slots * SLOT, ALLOC | TRACE | SIGNAL | flags, SIGUSR1));
	for (; resume(tracee) == SIGUSR1; signals++)
		EXPECT_EQ(slots, drain_more(tracee, &records));
	while (drain_more(tracee, &records))
		continue;
	matched = match_steps(&records, &all_steps);
	EXPECT_EQ(all_steps, matched);
	EXPECT_LE(all_steps / slots / 2, signals);
}

TEST(the_overflow_signal_loses_nothing)
{
	check_overflow_signal(_metadata, 500, 0);
}

TEST(the_overflow_signal_loses_nothing_with_timestamps)
{
	check_overflow_signal(_metadata, 40, SCHED);
}

TEST(a_child_of_the_tracee_is_not_traced)
{
	pid_t tracee = fork(), child;
	unsigned long message;
	int steps = 0;

	if (!tracee) {
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
		(void)raise(SIGSTOP);
		if (fork())
			climb(0, 10);
		else
			climb(100, 10);
		(void)raise(SIGUSR1);
		_exit(0);
	}
	wait_for(tracee);
	MUST(!ptrace(PTRACE_SETOPTIONS, tracee, NULL, PTRACE_O_EXITKILL | PTRACE_O_TRACEFORK));
	ASSERT_EQ(16, configure(tracee, MAX_RECORDS * SLOT, ALLOC | TRACE, 0));
	resume(tracee);
	MUST(!ptrace(PTRACE_GETEVENTMSG, tracee, NULL, &message));
	child = message;
	wait_for(child);
	EXPECT_EQ(SIGUSR1, resume(child));
	EXPECT_EQ(SIGUSR1, resume(tracee));

	EXPECT_EQ(-ESRCH, bts(SIZE, child, NULL, 0));
	drain_more(tracee, &records);
	for (const struct record *at = records.at; at < records.at + records.count; at++)
		if (rung_called(at->from, at->to) >= 0)
			EXPECT_EQ(steps++, rung_called(at->from, at->to));
	EXPECT_EQ(10, steps);
}

static pid_t stopped_sleeper(void)
{
	pid_t tracee = fork_sleeper();

	seize_and_stop(tracee);
	return tracee;
}

/* Asks the module, since any request would give the library a chance to tidy up. */
static bool memory_is_free(void)
{
	int device = open_device();
	long result = try_attach(device, plain_request(0, BIG));

	close(device);
	MUST(result > 0 || result == -EDQUOT);
	return result > 0;
}

TEST(a_detach_releases_the_buffer)
{
	pid_t tracee;

	become_ordinary(LOCKABLE);
	tracee = stopped_sleeper();
	ASSERT_EQ(16, configure(tracee, BIG, ALLOC | TRACE, 0));
	EXPECT_EQ(-ENOMEM, configure(stopped_sleeper(), BIG, ALLOC | TRACE, 0));
	EXPECT_FALSE(memory_is_free());
	EXPECT_EQ(0, bts(PTRACE_DETACH, tracee, NULL, 0));
	EXPECT_TRUE(memory_is_free());
	seize_and_stop(tracee);
	EXPECT_EQ(-ESRCH, bts(SIZE, tracee, NULL, 0));
}

TEST(the_exit_of_the_tracee_releases_the_buffer)
{
	pid_t tracee;

	become_ordinary(LOCKABLE);
	tracee = stopped_sleeper();
	ASSERT_EQ(16, configure(tracee, BIG, ALLOC | TRACE, 0));
	kill(tracee, SIGKILL);
	EXPECT_TRUE(WIFSIGNALED(wait_for(tracee)));
#ifndef PRELOADED
	/* The library alone does not see the wait, and tidies up at its next call. */
	EXPECT_EQ(-ESRCH, bts(SIZE, tracee, NULL, 0));
#endif
	EXPECT_TRUE(memory_is_free());
}

TEST(the_death_of_the_debugger_releases_the_buffer)
{
	pid_t tracee, debugger;

	become_ordinary(LOCKABLE);
	tracee = fork_sleeper();
	debugger = fork();
	if (!debugger) {
		seize_and_stop(tracee);
		MUST(configure(tracee, BIG, ALLOC | TRACE, 0) == 16);
		(void)raise(SIGKILL);
	}
	EXPECT_EQ(SIGKILL, WTERMSIG(wait_for(debugger)));
	EXPECT_TRUE(memory_is_free());
	seize_and_stop(tracee);
	EXPECT_EQ(-ESRCH, bts(SIZE, tracee, NULL, 0));
	EXPECT_EQ(16, configure(tracee, BIG, ALLOC | TRACE, 0));
}

TEST(the_address_space_limit_counts)
{
	pid_t tracee = stopped_sleeper();

	MUST(!setrlimit(RLIMIT_AS, &(struct rlimit){ PAGE, RLIM_INFINITY }));
	EXPECT_EQ(-ENOMEM, configure(tracee, BIG, ALLOC | TRACE, 0));
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

int main(int argc, char **argv)
{
#ifdef PRELOADED
	if (!getenv("LD_PRELOAD")) {
		setenv("LD_PRELOAD", beside_me("../../lib/libdstrace-ptrace.so"), 1);
		MUST(!execv("/proc/self/exe", argv));
	}
#endif
	return run_tests(argc, argv);
}
