// SPDX-License-Identifier: GPL-2.0
/*
 * A translated thread can be killed at any instruction, also with its tracer's lock. This steps
 * through one, and after each instruction lets the recorder reap a copy of the pool.
 */
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "emu/reap.h"
#include "kselftest_harness.h"
#include "live/merge.h"

/* The harness defines the functions of a fixture with no prototype. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

#define STEP_EVENTS 4
#define EVENTS	    (2 * STEP_EVENTS + 1)
#define PATIENCE_S  600

/* In place of the vDSO's, which starts again whenever it is stepped too slowly. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *now)
{
	return syscall(SYS_clock_gettime, clock, now);
}

static struct pool *new_pool(void)
{
	static struct pool header = { .capacity = 1,
				      .data_size = POOL_PAGE,
				      .step_size = STEP_EVENTS * sizeof(uint64_t),
				      .overwrite = true };
	int fd = memfd_create("pool", 0);
	struct pool *pool = NULL;

	/* As a robust mutex looks while it is held. */
	memcpy(&header.recorder, &(pid_t){ getpid() }, sizeof(pid_t));
	if (!ftruncate(fd, pool_size(&header)) && write(fd, &header, sizeof(header)) > 0)
		pool = pool_map(fd, NULL);
	close(fd);
	return pool && pool_open_rings(pool, 0) ? pool : NULL;
}

/* Its events count up from 1, and its slots say how many there have surely been. */
static void run_thread(struct pool *pool, struct emu_tracer *tracer)
{
	volatile struct emu_slots *slots = &tracer->slots;

	for (uint64_t event = 1; event <= EVENTS; event++) {
		*(volatile uint64_t *)((char *)tracer + slots->index) = event;
		slots->index += sizeof(event);
		slots->words[0] = event;
		if (event == 2)
			tracer_mark(pool, tracer);
		if (!slots->index)
			tracer_next_step(pool, tracer);
	}
	tracer_finish(pool, tracer);
}

static pid_t dead_process(void)
{
	pid_t child = fork();

	if (!child)
		_exit(0);
	waitid(P_PID, child, &(siginfo_t){ 0 }, WEXITED | WNOWAIT);
	return child;
}

static void reap_copy(struct pool *copy, const struct pool *pool, pid_t dead)
{
	struct emu_tracer *tracer = pool_tracer(copy, 0);

	memcpy(copy, pool, pool_log_offset(pool, 0) + POOL_PAGE);
	tracer->pid = tracer->tid = dead;
	if (tracer->lock > 0)
		tracer->lock = dead;
	reap_dead(copy);
}

static const char *find_fault(struct pool *pool)
{
	const uint64_t *events = (uint64_t *)((char *)pool + pool_data_offset(pool, 0));
	const char *log = (char *)pool + pool_log_offset(pool, 0);
	const struct emu_tracer *tracer = pool_tracer(pool, 0);
	uint64_t count = tracer->control.data.head / sizeof(*events);
	const struct dstrace_log_header *last = NULL;
	size_t exits = 0;

	if (!tracer->control.ended)
		return "it has not ended";
	if (count < tracer->slots.words[0])
		return "an event is lost";
	for (size_t i = 0; i < count; i++) {
		if (events[i] != i + 1)
			return "an event is wrong";
	}
	for (size_t at = 0; at < tracer->control.log.head; at += last->size) {
		last = log_record(log, at);
		exits += last->type == DSTRACE_LOG_EXIT;
	}
	if (exits != 1 || last->type != DSTRACE_LOG_END ||
	    last->position != tracer->control.data.head)
		return "the log has another end";
	return "none";
}

/* Only a test with a fixture can have a time limit of its own. */
FIXTURE(stepped){};
FIXTURE_SETUP(stepped)
{
}
FIXTURE_TEARDOWN(stepped)
{
}

TEST_F_TIMEOUT(stepped, a_death_at_any_instruction_loses_nothing, PATIENCE_S)
{
	struct pool *pool = new_pool(), *copy = new_pool();
	pid_t dead = dead_process(), child;
	struct emu_tracer *tracer;
	size_t locked = 0;
	int status;

	ASSERT_TRUE(pool && copy);
	tracer = tracer_claim(pool, getpid());
	tracer_begin(pool, tracer, &(struct birth){ 0 });
	child = fork();
	if (!child) {
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
		(void)raise(SIGSTOP);
		run_thread(pool, tracer);
		_exit(0);
	}
	while (waitpid(child, &status, 0) > 0 && WIFSTOPPED(status)) {
		locked += tracer->lock != HOLDER_NONE;
		reap_copy(copy, pool, dead);
		ASSERT_STREQ("none", find_fault(copy));
		ptrace(PTRACE_SINGLESTEP, child, NULL, NULL);
	}
	EXPECT_STREQ("none", find_fault(pool));
	EXPECT_EQ(EVENTS * sizeof(uint64_t), tracer->control.data.head);
	EXPECT_LT(100, locked);
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

TEST_HARNESS_MAIN
