// SPDX-License-Identifier: GPL-2.0
/* A moment is read back as it was written and where it was written, or the damage is told. */
#include <sys/mman.h>

#include <dstrace/moments.h>

#include "kselftest_harness.h"
#include "recording.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

#define STACK	    0x7000
#define OTHER_STACK 0x100000
#define OTHER_BYTES 100000

static const struct dstrace_moment fatal = {
	.size = sizeof(fatal),
	.kind = DSTRACE_MOMENT_FATAL,
	.register_mask = 0x3ffff,
	.registers = { 1, 2, 3, [DSTRACE_REG_SP] = STACK, [DSTRACE_REG_COUNT - 1] = 4 },
	.signal = 11,
	.code = 2,
	.has_address = true,
	.address = 5,
	.memory = DSTRACE_MEMORY_READ_ONLY,
	.call = -1,
};

static const struct dstrace_moment exited = { sizeof(exited), DSTRACE_MOMENT_EXIT, .status = 11 };
static uint8_t bytes[OTHER_BYTES];

FIXTURE(file)
{
	int fd;
	struct dstrace_writer *writer;
};

FIXTURE_VARIANT(file)
{
	bool compress;
	bool killed;
};

FIXTURE_VARIANT_ADD(file, plain){ false, false };
FIXTURE_VARIANT_ADD(file, killed){ false, true };
FIXTURE_VARIANT_ADD(file, compressed){ true, false };

/* Thread 1 has 3 branches, a fatal signal and 2 more. Both threads tell of the process's end. */
FIXTURE_SETUP(file)
{
	const struct dstrace_stack_part stack[] = { { STACK, 64, bytes },
						    { OTHER_STACK, OTHER_BYTES, bytes } };
	struct dstrace_writer_options options = user_bts;
	struct dstrace_writer *writer;

	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = i % 251;
	options.compress = variant->compress;
	self->fd = memfd_create("recording", 0);
	ASSERT_EQ(0, dstrace_writer_open_fd(self->fd, &options, &self->writer, NULL));
	writer = self->writer;
	ASSERT_EQ(0, dstrace_writer_comm(writer, THREAD(1), "name", true, NULL));
	ASSERT_EQ(0, dstrace_writer_fork(writer, THREAD(2), 1, 1, NULL));
	ASSERT_EQ(0, write_branches(writer, 1, 1, 3) || write_branches(writer, 2, 1, 1));
	ASSERT_EQ(0, dstrace_writer_moment(writer, THREAD(1), &fatal, stack, 2, NULL));
	ASSERT_EQ(0, write_branches(writer, 1, 4, 2));
	ASSERT_EQ(0, dstrace_writer_moment(writer, THREAD(2), &exited, NULL, 0, NULL));
	ASSERT_EQ(0, dstrace_writer_moment(writer, THREAD(1), &exited, NULL, 0, NULL));
	EXPECT_EQ(-EINVAL, dstrace_writer_moment(writer, THREAD(1),
						 &(struct dstrace_moment){ .size = sizeof(fatal) },
						 NULL, 0, NULL));
	ASSERT_EQ(0,
		  (variant->killed ? dstrace_writer_flush : dstrace_writer_finish)(writer, NULL));
}

FIXTURE_TEARDOWN(file)
{
	dstrace_writer_close(self->writer, NULL);
	EXPECT_EQ(0, close(self->fd));
}

/* A "b" for each branch, and the kind of each moment. */
static const char *spell(struct dstrace_trace *trace, const struct dstrace_thread *thread,
			 uint64_t last, bool moments)
{
	struct dstrace_cursor_options options = { sizeof(options), thread, last,
						  .moments = moments };
	const struct dstrace_item *item;
	struct dstrace_cursor *cursor;
	static char text[64];
	char *end = text;

	dstrace_cursor_open(trace, &options, &cursor, NULL);
	while (cursor && dstrace_cursor_next(cursor, &item, NULL) > 0) {
		end = (char *)memset(end, 'b', item->count) + item->count;
		if (item->type == DSTRACE_ITEM_MOMENT)
			*end++ = '0' + item->moment->kind;
	}
	*end = '\0';
	dstrace_cursor_close(cursor);
	return text;
}

TEST_F(file, each_is_in_its_place)
{
	struct dstrace_trace *trace;

	ASSERT_EQ(0, dstrace_trace_open_fd(self->fd, "file", &trace, NULL));
	EXPECT_STREQ("bbbbbb", spell(trace, NULL, 0, false));
	EXPECT_STREQ("bbbb2bb5", spell(trace, NULL, 0, true));
	EXPECT_STREQ("bbb2bb", spell(trace, dstrace_trace_thread(trace, 0), 0, true));
	EXPECT_STREQ("b2bb", spell(trace, dstrace_trace_thread(trace, 0), 3, true));
	EXPECT_STREQ("b", spell(trace, dstrace_trace_thread(trace, 0), 1, true));
	EXPECT_STREQ("b5", spell(trace, dstrace_trace_thread(trace, 1), 1, true));
	EXPECT_EQ(11, dstrace_trace_moment(trace, 1)->status);
	EXPECT_EQ(NULL, dstrace_trace_moment(trace, 2));
	dstrace_trace_close(trace);
}

/* Returns 1 if all is there, 0 if some is missing, and -1 if anything is wrong. */
static int judge(struct dstrace_trace *trace)
{
	const struct dstrace_moment *moment = dstrace_trace_moment(trace, 0);
	static uint8_t copy[OTHER_BYTES + 1];
	size_t first, second;

	if (!moment || moment->kind == DSTRACE_MOMENT_EXIT)
		return 0;
	if (moment->kind != fatal.kind || moment->thread->tid != 1 ||
	    moment->register_mask != fatal.register_mask || moment->signal != fatal.signal ||
	    moment->code != fatal.code || !moment->has_address || moment->call != -1 ||
	    moment->address != fatal.address || moment->memory != fatal.memory ||
	    memcmp(moment->registers, fatal.registers, sizeof(fatal.registers)) != 0 ||
	    dstrace_moment_read(trace, moment, STACK - 1, copy, 2))
		return -1;
	first = dstrace_moment_read(trace, moment, STACK + 8, copy, sizeof(copy));
	if (first > 56 || memcmp(copy, bytes + 8, first) != 0)
		return -1;
	second = dstrace_moment_read(trace, moment, OTHER_STACK, copy, sizeof(copy));
	if (second > OTHER_BYTES || memcmp(copy, bytes, second) != 0)
		return -1;
	return first == 56 && second == OTHER_BYTES && dstrace_trace_moment(trace, 1);
}

TEST_F(file, damage_anywhere)
{
	off_t size = lseek(self->fd, 0, SEEK_END);
	uint8_t *file = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, self->fd, 0);
	struct dstrace_trace *trace;
	int losses = 0;

	ASSERT_EQ(0, dstrace_trace_open_fd(self->fd, "file", &trace, NULL));
	ASSERT_EQ(1, judge(trace));
	dstrace_trace_close(trace);
	for (off_t at = 0; at < size; at += 5) {
		file[at] ^= 4;
		if (!dstrace_trace_open_fd(self->fd, "file", &trace, NULL)) {
			int verdict = judge(trace);

			ASSERT_TRUE(verdict > 0 || (!verdict && dstrace_trace_check(trace, NULL)))
			TH_LOG("verdict %d at %jd", verdict, (intmax_t)at);
			losses += !verdict;
			dstrace_trace_close(trace);
		}
		file[at] ^= 4;
	}
	EXPECT_LT(0, losses);
	munmap(file, size);
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

TEST_HARNESS_MAIN
