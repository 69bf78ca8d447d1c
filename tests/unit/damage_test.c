// SPDX-License-Identifier: GPL-2.0
/* Wherever a recording is damaged, no reader gets a wrong branch or name, and the loss is small. */
#include <sys/mman.h>
#include <sys/param.h>

#include <dstrace/symbols.h>

#include "kselftest_harness.h"
#include "recording.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

#define THREADS 3

FIXTURE(file)
{
	int fd;
	struct dstrace_writer *writer;
	uint8_t *bytes;
	size_t size;
	uint64_t written[1 + THREADS]; /* by tid */
};

FIXTURE_VARIANT(file)
{
	bool compress;
	bool killed;
};

FIXTURE_VARIANT_ADD(file, plain){ false, false };
FIXTURE_VARIANT_ADD(file, plain_and_killed){ false, true };
FIXTURE_VARIANT_ADD(file, compressed){ true, false };
FIXTURE_VARIANT_ADD(file, compressed_and_killed){ true, true };

FIXTURE_SETUP(file)
{
	struct dstrace_writer_options options = user_bts;

	options.compress = variant->compress;
	self->fd = memfd_create("recording", 0);
	ASSERT_EQ(0, dstrace_writer_open_fd(self->fd, &options, &self->writer, NULL));
}

FIXTURE_TEARDOWN(file)
{
	munmap(self->bytes, self->size);
	dstrace_writer_close(self->writer, NULL);
	EXPECT_EQ(0, close(self->fd));
}

static bool run(FIXTURE_DATA(file) * self, pid_t tid, size_t count)
{
	self->written[tid] += count;
	return !write_branches(self->writer, tid, 1 + self->written[tid] - count, count);
}

static bool finish(FIXTURE_DATA(file) * self, bool killed)
{
	if (killed ? dstrace_writer_flush(self->writer, NULL)
		   : dstrace_writer_finish(self->writer, NULL))
		return false;
	self->size = lseek(self->fd, 0, SEEK_END);
	self->bytes = mmap(NULL, self->size, PROT_READ | PROT_WRITE, MAP_SHARED, self->fd, 0);
	return self->bytes != MAP_FAILED;
}

static bool map(struct dstrace_writer *writer, const char *path)
{
	struct dstrace_writer_mapping code = { .size = sizeof(code), .length = 4096, .path = path };

	return !dstrace_writer_mmap(writer, THREAD(1), &code, NULL);
}

/* The first 4 branches of each thread are in [first], and the others in [second]. */
static bool write_story(FIXTURE_DATA(file) * self)
{
	struct dstrace_writer *writer = self->writer;
	bool written = !dstrace_writer_comm(writer, THREAD(1), "name", true, NULL) &&
		       map(writer, "[first]") &&
		       !dstrace_writer_fork(writer, THREAD(2), 1, 1, NULL) &&
		       !dstrace_writer_fork(writer, THREAD(3), 1, 1, NULL);

	for (int round = 0; round < 4 && written; round++) {
		written = round != 2 || map(writer, "[second]");
		for (pid_t tid = 1; tid <= THREADS && written; tid++)
			written = run(self, tid, 2) &&
				  !dstrace_writer_switch(writer, THREAD(tid),
							 DSTRACE_SCHED_OUT_BLOCKED, 0, NULL);
		written = written && !dstrace_writer_flush(writer, NULL);
	}
	return written && !dstrace_writer_exit(writer, THREAD(2), NULL) && run(self, 1, 2);
}

struct account {
	uint64_t last[1 + THREADS]; /* the source of each thread's latest branch */
	bool after_gap[1 + THREADS];
	bool had_gap;
	const char *fault;
};

static void take_branch(struct account *account, struct dstrace_symbols *symbols,
			const struct dstrace_item *item, const struct dstrace_branch *branch)
{
	const char *object = dstrace_symbols_find(symbols, item->space, branch->from)->object;
	pid_t tid = item->thread->tid;

	if (tid < 1 || tid > THREADS || branch->to != (uint64_t)tid || branch->from > 10) {
		account->fault = "a wrong branch";
		return;
	}
	if (branch->from != account->last[tid] + 1 && !account->after_gap[tid])
		account->fault = "a loss with no gap";
	if (object && strcmp(object, branch->from <= 4 ? "[first]" : "[second]") != 0)
		account->fault = "a wrong name";
	account->had_gap |= !object;
	account->last[tid] = branch->from;
	account->after_gap[tid] = false;
}

static void read_thread(struct account *account, struct dstrace_trace *trace,
			const struct dstrace_thread *thread, uint64_t last)
{
	struct dstrace_cursor_options options = { sizeof(options), thread, .last = last };
	const struct dstrace_symbols_options quiet = { .size = sizeof(quiet) };
	struct dstrace_symbols *symbols = NULL;
	struct dstrace_cursor *cursor = NULL;
	const struct dstrace_item *item;
	int found = dstrace_symbols_open(trace, &quiet, &symbols, NULL)
			    ?: dstrace_cursor_open(trace, &options, &cursor, NULL);

	while (found >= 0 && (found = dstrace_cursor_next(cursor, &item, NULL)) > 0) {
		account->had_gap |= item->type == DSTRACE_ITEM_GAP;
		if (item->type == DSTRACE_ITEM_GAP && item->thread->tid > 0)
			account->after_gap[MIN(item->thread->tid, THREADS)] = true;
		for (size_t i = 0; i < item->count; i++)
			take_branch(account, symbols, item, &item->branches[i]);
	}
	if (found < 0)
		account->fault = "a cursor that fails";
	dstrace_cursor_close(cursor);
	dstrace_symbols_close(symbols);
}

/* Reads all threads at once, or each by itself. Returns what is wrong with that, or NULL. */
static const char *judge(FIXTURE_DATA(file) * self, bool by_thread, uint64_t last, int *refusals)
{
	struct dstrace_error error = DSTRACE_ERROR_INIT;
	struct account account = { 0 };
	struct dstrace_trace *trace;

	if (dstrace_trace_open_fd(self->fd, "file", &trace, NULL)) {
		++*refusals;
		return NULL;
	}
	if (!by_thread)
		read_thread(&account, trace, NULL, 0);
	for (size_t i = 0; by_thread && dstrace_trace_thread(trace, i); i++)
		read_thread(&account, trace, dstrace_trace_thread(trace, i), last);
	if (!dstrace_trace_check(trace, &error) && account.had_gap)
		account.fault = "damage that is not told";
	for (pid_t tid = 1; tid <= THREADS && !strstr(error.message, "cut short"); tid++) {
		if (account.last[tid] != self->written[tid] && !account.after_gap[tid] &&
		    (account.last[tid] || !error.code))
			account.fault = "an end that is lost with no gap";
	}
	dstrace_trace_close(trace);
	return account.fault;
}

TEST_F(file, damage_anywhere)
{
	static const size_t lengths[] = { 1, 24, 700 };

	ASSERT_TRUE(write_story(self) && finish(self, variant->killed));
	for (size_t kind = 0; kind < ARRAY_SIZE(lengths); kind++) {
		size_t length = lengths[kind], stride = kind ? 40 : 3;
		int refusals = 0;

		for (size_t at = 0; at < self->size; at += stride) {
			size_t size = MIN(length, self->size - at);
			uint8_t before[700];

			memcpy(before, self->bytes + at, size);
			memset(self->bytes + at, kind ? 0 : before[0] ^ 1 << at % 7, size);
			for (int way = 0; way < 3; way++) {
				const char *fault = judge(self, way, way == 2 ? 100 : 0, &refusals);

				ASSERT_EQ(NULL, fault)
				TH_LOG("%s: %zu bytes at %zu, way %d", fault, size, at, way);
			}
			memcpy(self->bytes + at, before, size);
		}
		/* Only damage to what describes the recording leaves nothing to read. */
		EXPECT_GT(variant->compress ? 1400U : 600U, refusals / 3 * stride);
	}
}

TEST_F(file, one_bad_byte_costs_little)
{
	struct dstrace_trace *trace;
	struct summary seen;

	for (int i = 0; i < 100; i++)
		ASSERT_TRUE(run(self, 1, 4096));
	ASSERT_TRUE(finish(self, variant->killed));
	self->bytes[self->size / 2] ^= 1;
	ASSERT_EQ(0, dstrace_trace_open_fd(self->fd, "file", &trace, NULL));
	seen = summarise(trace, NULL, 0);
	EXPECT_EQ(-EBADMSG, dstrace_trace_check(trace, NULL));
	EXPECT_EQ(DSTRACE_LOSS_DAMAGED, seen.loss);
	EXPECT_EQ(1U, seen.jumps);
	EXPECT_EQ(0U, seen.wrong);
	EXPECT_GE(variant->compress ? 9400U : 2730U, self->written[1] - seen.branches);
	if (!variant->compress)
		EXPECT_EQ(self->written[1] - seen.branches, seen.lost);
	dstrace_trace_close(trace);
}

TEST_F(file, every_cut_is_told_and_keeps_a_start)
{
	ASSERT_TRUE(write_story(self) && finish(self, variant->killed));
	for (off_t size = self->size - 1; size > 0; size -= 5) {
		struct dstrace_trace *trace;
		int refusals = 0;

		ASSERT_EQ(0, ftruncate(self->fd, size));
		ASSERT_EQ(NULL, judge(self, false, 0, &refusals)) TH_LOG("at %ld", size);
		if (dstrace_trace_open_fd(self->fd, "file", &trace, NULL))
			continue;
		EXPECT_EQ(-EBADMSG, dstrace_trace_check(trace, NULL)) TH_LOG("at %ld", size);
		EXPECT_EQ(0U, summarise(trace, NULL, 0).gaps);
		dstrace_trace_close(trace);
	}
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

TEST_HARNESS_MAIN
