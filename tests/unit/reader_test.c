// SPDX-License-Identifier: GPL-2.0
/* Reading whole, cut and damaged recordings, of ours and of perf's. */
#include <sys/mman.h>

#include "kselftest_harness.h"
#include "perf_file/format.h"
#include "recording.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

FIXTURE(file)
{
	int fd;
	struct dstrace_writer *writer;
	struct dstrace_trace *trace;
	struct dstrace_error error;
};

FIXTURE_SETUP(file)
{
	self->fd = memfd_create("recording", 0);
	self->error.size = sizeof(self->error);
	ASSERT_EQ(0, dstrace_writer_open_fd(self->fd, &user_bts, &self->writer, NULL));
}

FIXTURE_TEARDOWN(file)
{
	dstrace_trace_close(self->trace);
	dstrace_writer_close(self->writer, NULL);
	EXPECT_EQ(0, close(self->fd));
}

static int reopen(FIXTURE_DATA(file) * self)
{
	dstrace_trace_close(self->trace);
	return dstrace_trace_open_fd(self->fd, "file", &self->trace, &self->error);
}

static int finish(FIXTURE_DATA(file) * self)
{
	int err = dstrace_writer_close(self->writer, NULL);

	self->writer = NULL;
	return err ? err : reopen(self);
}

static struct summary last_of(struct dstrace_trace *trace, size_t thread, uint64_t last)
{
	return summarise(trace, dstrace_trace_thread(trace, thread), last);
}

TEST_F(file, last_branches_with_and_without_an_index)
{
	static const size_t sizes[] = { 1, 1023, 1, 1024, 1025, 2, 4096, 1 };
	static const uint64_t counts[] = { 1, 2, 1025, 4097, 4098, 4099, 4100, 7173, UINT64_MAX };
	uint64_t total = 0;

	for (size_t i = 0; i < ARRAY_SIZE(sizes); total += sizes[i++]) {
		ASSERT_EQ(0, write_branches(self->writer, 1, 1 + total, sizes[i]));
		ASSERT_EQ(0, write_branches(self->writer, 2, 1, 3));
		/* A CPU-wide trace goes on for a while after the exit. */
		if (i == 5)
			ASSERT_EQ(0, dstrace_writer_exit(self->writer, THREAD(1), NULL));
	}
	ASSERT_EQ(0, dstrace_writer_flush(self->writer, NULL));
	for (int closed = 0; closed < 2; closed++) {
		ASSERT_EQ(0, closed ? finish(self) : reopen(self));
		EXPECT_EQ(closed ? 0 : -EBADMSG, dstrace_trace_check(self->trace, NULL));
		ASSERT_EQ(2U, dstrace_trace_info(self->trace)->threads);
		for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
			struct summary seen = last_of(self->trace, 0, counts[i]);

			EXPECT_EQ(0, seen.result);
			EXPECT_EQ(counts[i] < total ? counts[i] : total, seen.branches);
			EXPECT_EQ(1 + total - seen.branches, seen.first);
			EXPECT_EQ(0U, seen.jumps);
		}
	}
}

TEST_F(file, many_threads_span_several_index_notes)
{
	enum {
		THREADS = 10000
	};

	for (uint64_t i = 0; i < THREADS; i++) {
		/* Ids come round again, and each use is a thread of its own. */
		pid_t tid = 2 + i % 300;

		ASSERT_EQ(0, dstrace_writer_fork(self->writer, THREAD(tid), 1, 1, NULL));
		ASSERT_EQ(0, write_branches(self->writer, tid, i, 2));
	}
	ASSERT_EQ(0, finish(self));
	EXPECT_EQ(0, dstrace_trace_check(self->trace, NULL));
	ASSERT_EQ((size_t)THREADS, dstrace_trace_info(self->trace)->threads);
	for (size_t i = 0; i < THREADS; i++) {
		struct summary seen = last_of(self->trace, i, 5);

		ASSERT_EQ(2U, seen.branches);
		ASSERT_EQ(i, seen.first);
	}
}

TEST_F(file, the_end_is_found_without_reading_the_middle)
{
	static const char rubbish[1 << 16];
	struct summary seen;

	ASSERT_EQ(0, dstrace_writer_comm(self->writer, THREAD(1), "first", false, NULL));
	ASSERT_EQ(0, write_branches(self->writer, 1, 1, 10));
	for (int i = 0; i < 1000; i++)
		ASSERT_EQ(0, write_branches(self->writer, 2, 1, 10));
	ASSERT_EQ(0, write_branches(self->writer, 1, 11, 10));
	ASSERT_EQ(0, finish(self));
	ASSERT_LT(0, pwrite(self->fd, rubbish, sizeof(rubbish), 4096));
	ASSERT_EQ(0, reopen(self));

	seen = last_of(self->trace, 0, 15);
	EXPECT_EQ(0, seen.result);
	EXPECT_EQ(15U, seen.branches);
	EXPECT_EQ(6U, seen.first);
	EXPECT_EQ(0, dstrace_trace_check(self->trace, NULL));
	seen = last_of(self->trace, 1, 0);
	EXPECT_EQ(-EBADMSG, dstrace_trace_check(self->trace, NULL));
	EXPECT_EQ(DSTRACE_LOSS_DAMAGED, seen.loss);
	EXPECT_LT(8000U, seen.branches);
}

TEST_F(file, every_thread_knows_of_lost_mappings)
{
	struct dstrace_cursor_options options = { .size = sizeof(options), .last = 2 };
	const struct dstrace_item *item;
	struct dstrace_cursor *cursor;

	ASSERT_EQ(0, write_branches(self->writer, 1, 1, 1));
	ASSERT_EQ(0, dstrace_writer_gap(self->writer, THREAD(2), DSTRACE_LOSS_LOG_FULL, 0, NULL));
	ASSERT_EQ(0, write_branches(self->writer, 1, 2, 1));
	ASSERT_EQ(0, dstrace_writer_flush(self->writer, NULL));
	for (int closed = 0; closed < 2; closed++) {
		ASSERT_EQ(0, closed ? finish(self) : reopen(self));
		for (size_t i = 0; !i || options.thread->tid != 1; i++)
			options.thread = dstrace_trace_thread(self->trace, i);
		ASSERT_EQ(0, dstrace_cursor_open(self->trace, &options, &cursor, NULL));
		for (int after = 0; after < 2; after++) {
			ASSERT_EQ(1, dstrace_cursor_next(cursor, &item, NULL));
			EXPECT_EQ(after, item->mappings_lost);
		}
		dstrace_cursor_close(cursor);
	}
}

/* 30 branches, and one of every other kind of record. */
static bool write_story(struct dstrace_writer *writer)
{
	const struct dstrace_writer_mapping code = { .size = sizeof(code), .length = 4096 };

	return !dstrace_writer_comm(writer, THREAD(1), "name", true, NULL) &&
	       !dstrace_writer_mmap(writer, THREAD(1), &code, NULL) &&
	       !dstrace_writer_overwritten(writer, THREAD(1), 5, NULL) &&
	       !write_branches(writer, 1, 1, 10) &&
	       !dstrace_writer_fork(writer, THREAD(2), 1, 1, NULL) &&
	       !write_branches(writer, 2, 11, 10) &&
	       !dstrace_writer_exit(writer, THREAD(2), NULL) &&
	       !dstrace_writer_switch(writer, THREAD(1), DSTRACE_SCHED_IN_WOKEN, 5, NULL) &&
	       !dstrace_writer_gap(writer, THREAD(1), DSTRACE_LOSS_BUSY, 0, NULL) &&
	       !write_branches(writer, 1, 21, 10);
}

TEST_F(file, every_cut_is_reported_and_keeps_what_came_before)
{
	uint64_t kept = 30;

	ASSERT_TRUE(write_story(self->writer));
	ASSERT_EQ(0, finish(self));
	for (off_t size = lseek(self->fd, 0, SEEK_END) - 1; size >= 8; size--) {
		struct summary seen = { 0 };
		char offset[32];

		ASSERT_EQ(0, ftruncate(self->fd, size));
		if (!reopen(self)) {
			ASSERT_EQ(-EBADMSG, dstrace_trace_check(self->trace, &self->error));
			seen = summarise(self->trace, NULL, 0);
		}
		(void)snprintf(offset, sizeof(offset), "offset %ld:", size);
		ASSERT_NE(NULL, strstr(self->error.message, offset))
		TH_LOG("%s: %s", offset, self->error.message);
		/* One byte less loses one branch at most. */
		ASSERT_GE(1U, kept - seen.branches);
		ASSERT_EQ(0U, seen.jumps);
		kept = seen.branches;
	}
	EXPECT_EQ(0U, kept);
}

/* Changes each byte in turn. Counts the times that branches went missing with no error. */
static int count_silent_losses(FIXTURE_DATA(file) * self, uint64_t branches)
{
	off_t size = lseek(self->fd, 0, SEEK_END);
	uint8_t *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, self->fd, 0);
	int silent = 0;

	for (off_t i = 0; i < 8 * size; i++) {
		bytes[i / 8] ^= 1 << i % 8;
		if (!reopen(self)) {
			struct summary seen = summarise(self->trace, NULL, 0);

			silent += seen.branches != branches && !seen.result &&
				  !dstrace_trace_check(self->trace, NULL);
			for (size_t thread = 0; dstrace_trace_thread(self->trace, thread); thread++)
				last_of(self->trace, thread, 25);
		}
		bytes[i / 8] ^= 1 << i % 8;
	}
	munmap(bytes, size);
	return silent;
}

TEST_F(file, no_flipped_bit_loses_branches_silently)
{
	ASSERT_TRUE(write_story(self->writer));
	ASSERT_EQ(0, finish(self));
	EXPECT_EQ(0, count_silent_losses(self, 30));
}

static bool append(int fd, uint32_t type, const void *body, size_t size)
{
	struct perf_event_header header = { type, 0, sizeof(header) + size };

	return write(fd, &header, sizeof(header)) > 0 && write(fd, body, size) > 0;
}

/* Keeps our header and the kind of trace, and drops the note that says that the file is ours. */
static bool become_foreign(int fd)
{
	struct file_header header;
	off_t end;

	if (pread(fd, &header, sizeof(header), 0) != sizeof(header))
		return false;
	end = header.data.offset + sizeof(struct perf_event_header) +
	      sizeof(struct auxtrace_info_record);
	return !ftruncate(fd, end) && lseek(fd, end, SEEK_SET) == end;
}

TEST_F(file, perf_chunk_with_padding_and_a_loss_inside)
{
	static const uint64_t records[][3] = {
		{ 1, 9 }, { 2, 9 }, { 0 }, { 3, 9 }, { 0 }, { 4, 9 }
	};
	const struct auxtrace_record chunk = {
		.size = sizeof(records), .stream_offset = 240, .tid = 7, .cpu = -1
	};
	const struct {
		struct aux_record aux;
		struct sample_id id;
	} loss = { { 240, 4 * sizeof(*records), PERF_AUX_FLAG_TRUNCATED }, { .pid = 7, .tid = 7 } };
	struct summary seen;

	ASSERT_TRUE(become_foreign(self->fd));
	ASSERT_TRUE(append(self->fd, PERF_RECORD_AUX, &loss, sizeof(loss)));
	ASSERT_TRUE(append(self->fd, RECORD_AUXTRACE, &chunk, sizeof(chunk)));
	ASSERT_LT(0, write(self->fd, records, sizeof(records)));
	ASSERT_EQ(0, reopen(self));

	seen = summarise(self->trace, NULL, 0);
	EXPECT_EQ(4U, seen.branches);
	EXPECT_EQ(0U, seen.jumps);
	EXPECT_EQ(1U, seen.gaps);
	EXPECT_EQ(3U, seen.before_gap);
	seen = last_of(self->trace, 0, 3);
	EXPECT_EQ(2U, seen.first);
	EXPECT_EQ(2U, seen.before_gap);
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

TEST_HARNESS_MAIN
