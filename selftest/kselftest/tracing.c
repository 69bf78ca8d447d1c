// SPDX-License-Identifier: GPL-2.0
/* What the rings hold after known branches. */
#include <pthread.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "harness.h"
#include "reader.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

#define SMALL DSTRACE_MIN_RING_SIZE
#define LARGE (1024 * KIB)

TEST(every_step_is_recorded_across_many_interrupts)
{
	struct tracer tracer = new_tracer(plain_request(0, LARGE));
	uint64_t called = 0;
	int returns = 0;

	trace_climb(&tracer, 7, 10000);
	EXPECT_STEPS(unread_steps(&tracer), 7, 10000);
	EXPECT_EQ(NULL, take_log(&tracer, DSTRACE_LOG_GAP));

	for (uint64_t at = 0; at < tracer.control->data.head; at += RECORD) {
		const struct dstrace_bts_record *record = record_at(&tracer, at);

		returns += called && record->from == called;
		if (record->from)
			called = rung_called(record->from, record->to) < 0 ? 0 : record->to;
	}
	EXPECT_EQ(10000, returns);
}

TEST(only_a_started_tracer_records_and_a_flush_drains)
{
	struct tracer tracer = new_tracer(plain_request(0, LARGE));

	climb(500, 10);
	command(&tracer, DSTRACE_IOC_FLUSH);
	EXPECT_EQ(0, tracer.control->data.head);

	trace_climb(&tracer, 0, 10);
	climb(500, 10);
	command(&tracer, DSTRACE_IOC_START);
	climb(10, 10);
	command(&tracer, DSTRACE_IOC_FLUSH);
	EXPECT_STEPS(unread_steps(&tracer), 0, 20);
	climb(20, 10);
	command(&tracer, DSTRACE_IOC_END);
	EXPECT_STEPS(unread_steps(&tracer), 0, 30);
}

TEST(a_kernel_trace_has_no_branch_within_user_mode)
{
	struct dstrace_ioc_attach request = plain_request(DSTRACE_F_KERNEL, LARGE);
	struct tracer tracer;
	int in_user_mode = 0;

	request.flags &= ~DSTRACE_F_USER;
	tracer = new_tracer(request);
	trace_climb(&tracer, 0, 100);
	EXPECT_LT(0, tracer.control->data.head);
	for (uint64_t at = 0; at < tracer.control->data.head; at += RECORD)
		in_user_mode +=
			!((record_at(&tracer, at)->from | record_at(&tracer, at)->to) >> 63);
	EXPECT_EQ(0, in_user_mode);
}

TEST(an_overwriting_ring_keeps_the_newest)
{
	struct tracer tracer = new_tracer(plain_request(DSTRACE_F_OVERWRITE_DATA, SMALL));
	struct ascent kept;

	trace_climb(&tracer, 0, 3000);
	kept = unread_steps(&tracer);
	EXPECT_EQ(SMALL / RECORD * RECORD, tracer.control->data.head - tracer.control->data.tail);
	EXPECT_EQ(0, kept.faults);
	EXPECT_LT(0, kept.steps);
	EXPECT_EQ(2999 % RUNGS, kept.last);
	EXPECT_EQ(NULL, take_log(&tracer, DSTRACE_LOG_GAP));
}

TEST(a_streaming_ring_laps_behind_its_reader)
{
	struct tracer tracer = new_tracer(plain_request(0, SMALL));

	for (unsigned int lap = 0; lap < 30; lap++) {
		trace_climb(&tracer, 37 * lap, 37);
		EXPECT_STEPS(unread_steps(&tracer), 37 * lap, 37);
		tracer.control->data.tail = tracer.control->data.head;
	}
	EXPECT_LT(5 * SMALL, tracer.control->data.head);
	EXPECT_EQ(NULL, take_log(&tracer, DSTRACE_LOG_GAP));
}

TEST(poll_reports_the_watermark_until_it_is_read)
{
	struct dstrace_ioc_attach request = plain_request(0, LARGE);
	struct tracer tracer;

	request.watermark = 1000 * RECORD;
	tracer = new_tracer(request);
	trace_climb(&tracer, 0, 10);
	EXPECT_FALSE(readable(tracer.device, 0));
	trace_climb(&tracer, 10, 500);
	EXPECT_TRUE(readable(tracer.device, -1));
	tracer.control->data.tail = tracer.control->data.head;
	tracer.control->log.tail = tracer.control->log.head;
	EXPECT_FALSE(readable(tracer.device, 0));
}

static uint64_t take_losses(const struct tracer *tracer)
{
	const struct dstrace_log_reason *gap;
	uint64_t lost = 0;

	while ((gap = take_log(tracer, DSTRACE_LOG_GAP))) {
		MUST(gap->reason == DSTRACE_GAP_RING_FULL);
		MUST(gap->header.position == tracer->control->data.head);
		lost += gap->value;
	}
	return lost;
}

/* An interrupt adds a record, so the least of many tries is the one without any. */
static uint64_t records_of_a_climb(const struct tracer *tracer, uint64_t room)
{
	volatile struct dstrace_ring_state *data = &tracer->control->data;
	uint64_t least = UINT64_MAX;

	for (int try = 0; try < 20; try++) {
		uint64_t before = data->head, made;

		data->tail = before + room - SMALL;
		trace_climb(tracer, 0, 30);
		made = (data->head - before) / RECORD + take_losses(tracer);
		MUST(data->head - before == MIN(made, room / RECORD) * RECORD);
		least = MIN(least, made);
	}
	return least;
}

TEST(a_full_ring_keeps_the_oldest_and_counts_the_rest_exactly)
{
	struct tracer tracer = new_tracer(plain_request(0, SMALL));
	struct ascent kept;
	uint64_t records;

	trace_climb(&tracer, 0, 3000);
	kept = unread_steps(&tracer);
	EXPECT_STEPS(kept, 0, kept.steps ?: 1);
	EXPECT_EQ(SMALL / RECORD * RECORD, tracer.control->data.head);
	EXPECT_LE(2 * (3000 - kept.steps), take_losses(&tracer));

	records = records_of_a_climb(&tracer, SMALL);
	EXPECT_LE(60, records);
	EXPECT_EQ(records, records_of_a_climb(&tracer, 0));
	EXPECT_EQ(records, records_of_a_climb(&tracer, 10 * RECORD + 23));
	EXPECT_EQ(records, records_of_a_climb(&tracer, (records - 1) * RECORD));
}

TEST(a_nonsense_tail_is_a_full_ring)
{
	static const uint64_t tails[] = { 1ULL << 63, 1ULL << 32, 24, -2ULL * SMALL };
	struct tracer tracer = new_tracer(plain_request(0, SMALL));
	uint64_t log_tail;

	for (size_t i = 0; i < ARRAY_SIZE(tails); i++) {
		tracer.control->data.tail = tails[i];
		trace_climb(&tracer, 0, 10);
		EXPECT_EQ(0, tracer.control->data.head);
		EXPECT_LE(20, take_losses(&tracer));
	}

	/* With no room in the log either, the gap is logged once there is. */
	log_tail = tracer.control->log.tail;
	tracer.control->log.tail = tails[0];
	trace_climb(&tracer, 0, 10);
	EXPECT_EQ(log_tail, tracer.control->log.head);

	tracer.control->log.tail = log_tail;
	tracer.control->data.tail = 0;
	tracer.control->data.head = tails[0];
	trace_climb(&tracer, 40, 10);
	EXPECT_STEPS(unread_steps(&tracer), 40, 10);
	EXPECT_NE(NULL, take_log(&tracer, DSTRACE_LOG_GAP));
}

static unsigned int steps_before(const struct tracer *tracer,
				 const struct dstrace_log_header *record)
{
	struct ascent ascent = {};

	follow_steps(tracer, 0, record->position, &ascent);
	return ascent.steps;
}

TEST(log_records_lie_between_the_right_branches)
{
	uint64_t started = now();
	struct tracer tracer = new_tracer(plain_request(DSTRACE_F_START, LARGE));
	int file = open(beside_me("../loops"), O_RDONLY);
	const struct dstrace_log_begin *begin;
	const struct dstrace_log_name *name;
	const struct dstrace_log_fork *birth;
	const struct dstrace_log_map *map;
	struct stat status;
	pid_t child;
	void *code;

	MUST(!fstat(file, &status));
	climb(0, 5);
	MUST(mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, file, 0) != MAP_FAILED);
	code = mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, PAGE);
	climb(5, 5);
	prctl(PR_SET_NAME, "renamed");
	climb(10, 5);
	child = fork_sleeper();
	climb(15, 5);
	command(&tracer, DSTRACE_IOC_END);

	begin = expect_log(&tracer, DSTRACE_LOG_BEGIN);
	EXPECT_EQ(0, begin->header.position);
	EXPECT_EQ(getpid(), begin->header.pid);
	EXPECT_EQ(gettid(), begin->header.tid);
	EXPECT_LE(started, begin->header.time);
	EXPECT_NE(0, begin->tsc_khz);

	map = expect_log(&tracer, DSTRACE_LOG_MAP);
	EXPECT_EQ(5, steps_before(&tracer, &map->header));
	EXPECT_EQ((uintptr_t)code, map->start);
	EXPECT_EQ(PAGE, map->length);
	EXPECT_EQ(PAGE, map->offset);
	EXPECT_EQ(status.st_ino, map->inode);
	EXPECT_EQ(PROT_READ | PROT_EXEC, map->prot);
	EXPECT_STREQ("/loops", strrchr(map->path, '/'));

	name = expect_log(&tracer, DSTRACE_LOG_RENAME);
	EXPECT_EQ(10, steps_before(&tracer, &name->header));
	EXPECT_STREQ("renamed", name->name);

	birth = expect_log(&tracer, DSTRACE_LOG_FORK);
	EXPECT_EQ(15, steps_before(&tracer, &birth->header));
	EXPECT_EQ(child, birth->child_tid);
	EXPECT_GE(now(), birth->header.time);

	EXPECT_EQ(20, steps_before(&tracer, expect_log(&tracer, DSTRACE_LOG_END)));
	EXPECT_EQ(0, announcement(tracer.device).id);
}

TEST(switches_show_a_migration)
{
	struct dstrace_ioc_attach request = plain_request(DSTRACE_F_SWITCHES, LARGE);
	const struct dstrace_log_reason *in;
	struct tracer tracer;

	request.log_size = LARGE;
	tracer = new_tracer(request);
	move_to(0);
	command(&tracer, DSTRACE_IOC_START);
	climb(0, 5);
	move_to(1);
	climb(5, 5);
	command(&tracer, DSTRACE_IOC_END);
	EXPECT_STEPS(unread_steps(&tracer), 0, 10);

	in = expect_log(&tracer, DSTRACE_LOG_SWITCH_IN);
	EXPECT_EQ(DSTRACE_IN_STARTED, in->reason);
	EXPECT_EQ(0, in->header.cpu);
	while (in->header.cpu == 0) {
		const struct dstrace_log_header *out = expect_log(&tracer, DSTRACE_LOG_SWITCH_OUT);

		in = expect_log(&tracer, DSTRACE_LOG_SWITCH_IN);
		EXPECT_EQ(0, out->cpu);
		EXPECT_EQ(out->position, in->header.position);
		EXPECT_LE(out->time, in->header.time);
	}
	EXPECT_EQ(5, steps_before(&tracer, &in->header));
}

TEST(a_followed_child_is_traced_to_its_death_and_outlived_by_its_rings)
{
	uint32_t flags = DSTRACE_F_FOLLOW | DSTRACE_F_START;
	struct tracer parent = new_tracer(plain_request(flags, LARGE)), tracer;
	const struct dstrace_bts_record *last;
	const struct dstrace_log_fatal *fatal;
	const struct dstrace_log_name *exec;
	pid_t child = fork();
	uint64_t target;

	if (!child) {
		climb(3, 100);
		execl(beside_me("../wildjump"), "wildjump", NULL);
		_exit(1);
	}
	EXPECT_EQ(SIGSEGV, WTERMSIG(wait_for(child)));
	tracer = next_tracer(parent.device);
	EXPECT_EQ(child, tracer.about.tid);
	EXPECT_EQ(0, tracer.about.missed);
	EXPECT_STEPS(unread_steps(&tracer), 3, 100);
	last = record_at(&tracer, tracer.control->data.head - RECORD);
	/* With no ring filter, the last is the way from there into the kernel. */
	target = last->to ?: last->from;
	/* That of the 64-bit wildjump, or of the 32-bit one. */
	EXPECT_TRUE(target == 0xdead0000 || target == 0xbad0000);

	exec = expect_log(&tracer, DSTRACE_LOG_EXEC);
	EXPECT_STREQ("wildjump", exec->name);
	EXPECT_EQ(100, steps_before(&tracer, &exec->header));
	expect_log(&tracer, DSTRACE_LOG_MAP);
	fatal = expect_log(&tracer, DSTRACE_LOG_FATAL);
	EXPECT_EQ(SIGSEGV, fatal->signal);
	EXPECT_EQ(target, fatal->ip);
	expect_log(&tracer, DSTRACE_LOG_EXIT);
	EXPECT_EQ(DSTRACE_END_EXITED, end_reason(&tracer));
}

/* A 32-bit kernel is at such addresses, so the branch itself may be hidden. */
TEST(a_death_in_the_fourth_gigabyte_has_its_address)
{
	struct tracer parent = new_tracer(plain_request(DSTRACE_F_FOLLOW, SMALL)), tracer;
	const struct dstrace_log_fatal *fatal;
	pid_t child = fork();

	if (!child)
		((void (*)(void))0xdead0000UL)();
	EXPECT_EQ(SIGSEGV, WTERMSIG(wait_for(child)));
	tracer = next_tracer(parent.device);
	fatal = expect_log(&tracer, DSTRACE_LOG_FATAL);
	EXPECT_EQ(0xdead0000, fatal->ip);
}

TEST(a_lossless_child_waits_for_its_reader)
{
	uint32_t flags = DSTRACE_F_FOLLOW | DSTRACE_F_START | DSTRACE_F_LOSSLESS;
	struct tracer parent = new_tracer(plain_request(flags, 4 * PAGE)), tracer;
	struct ascent ascent = {};
	pid_t child = fork();
	bool ended;

	if (!child) {
		climb(0, 5000);
		_exit(0);
	}
	command(&parent, DSTRACE_IOC_RELEASE);
	MUST(readable(parent.device, -1));
	tracer = next_tracer(parent.device);
	wait_until_paused(&tracer);
	EXPECT_EQ(0, tracer.control->ended);

	do {
		uint64_t head;

		MUST(readable(tracer.device, -1));
		ended = tracer.control->ended;
		head = tracer.control->data.head;
		follow_steps(&tracer, tracer.control->data.tail, head, &ascent);
		tracer.control->data.tail = head;
		EXPECT_EQ(NULL, take_log(&tracer, DSTRACE_LOG_GAP));
	} while (!ended);
	EXPECT_STEPS(ascent, 0, 5000);
	EXPECT_EQ(0, wait_for(child));
}

static bool stops_within(pid_t task, uint64_t ns)
{
	for (uint64_t deadline = now() + ns; now() < deadline; usleep(1000)) {
		if (waitpid(task, NULL, WNOHANG) == task)
			return true;
	}
	return false;
}

/* No further signal can wake a dying task, and its debugger is in waitpid(), not reading. */
TEST(a_killed_task_does_not_wait_for_its_reader)
{
	uint32_t flags = DSTRACE_F_KERNEL | DSTRACE_F_START | DSTRACE_F_LOSSLESS;

	for (int try = 0; try < 10; try++) {
		struct dstrace_ioc_attach request = plain_request(flags, 4 * PAGE);
		struct tracer tracer;

		request.period_us = DSTRACE_MIN_PERIOD_US;
		request.tid = fork();
		while (!request.tid)
			climb(0, 100);
		MUST(!ptrace(PTRACE_SEIZE, request.tid, NULL, PTRACE_O_TRACEEXIT));
		tracer = new_tracer(request);
		wait_until_paused(&tracer);
		MUST(!kill(request.tid, SIGKILL));
		ASSERT_TRUE(stops_within(request.tid, 30000000000));
		MUST(!ptrace(PTRACE_DETACH, request.tid, NULL, NULL));
		command(&tracer, DSTRACE_IOC_RELEASE);
		wait_for(request.tid);
	}
}

/* The ring's size is no multiple of a record's. */
TEST(a_watermark_of_the_whole_ring_is_reached)
{
	struct dstrace_ioc_attach request = plain_request(0, SMALL);
	struct tracer tracer;
	sigset_t signals;

	request.watermark = SMALL;
	request.signal = SIGUSR1;
	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	MUST(!sigprocmask(SIG_BLOCK, &signals, NULL));
	tracer = new_tracer(request);
	trace_climb(&tracer, 0, 3000);
	EXPECT_EQ(SIGUSR1, sigtimedwait(&signals, NULL, &(struct timespec){ .tv_sec = 10 }));
}

static void *map_and_move_code(void *place)
{
	void *code = mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	MUST(mremap(code, PAGE, 2 * PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, place) == place);
	return code;
}

static int map_and_move_in_child(void *place)
{
	return !map_and_move_code(place);
}

static bool next_map_is(const struct tracer *tracer, uint64_t length, const char *path)
{
	const struct dstrace_log_map *map = expect_log(tracer, DSTRACE_LOG_MAP);

	return map->length == length && !strcmp(map->path, path) && !map->prot == !!*path &&
	       map->header.pid == getpid() && map->header.tid == gettid();
}

TEST(mappings_of_untraced_tasks_are_logged)
{
	static char stack[16 * PAGE] __attribute__((aligned(16)));
	struct tracer tracer = new_tracer(plain_request(0, SMALL));
	char *place = (char *)0x20000000;
	pthread_t thread;

	MUST(!pthread_create(&thread, NULL, map_and_move_code, place) &&
	     !pthread_join(thread, NULL));
	wait_for(clone(map_and_move_in_child, stack + sizeof(stack), CLONE_VM | CLONE_VFORK,
		       place + 4 * PAGE));
	for (int i = 0; i < 2; i++) {
		EXPECT_TRUE(next_map_is(&tracer, PAGE, ""));
		EXPECT_TRUE(next_map_is(&tracer, PAGE, DSTRACE_PATH_UNMAPPED));
		EXPECT_TRUE(next_map_is(&tracer, 2 * PAGE, ""));
	}
	EXPECT_EQ(NULL, take_log(&tracer, DSTRACE_LOG_MAP));
}

static void *rename_thread(void *thread)
{
	MUST(!pthread_setname_np(*(pthread_t *)thread, "renamed"));
	return NULL;
}

TEST(a_name_from_an_untraced_thread_is_logged)
{
	struct tracer tracer = new_tracer(plain_request(0, SMALL));
	pthread_t self = pthread_self(), thread;
	const struct dstrace_log_name *name;

	MUST(!pthread_create(&thread, NULL, rename_thread, &self) && !pthread_join(thread, NULL));
	name = expect_log(&tracer, DSTRACE_LOG_RENAME);
	EXPECT_STREQ("renamed", name->name);
	EXPECT_EQ(gettid(), name->tid);
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

int main(int argc, char **argv)
{
	return run_tests(argc, argv);
}
