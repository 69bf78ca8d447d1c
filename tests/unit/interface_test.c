// SPDX-License-Identifier: GPL-2.0
/* What a program that was built against another version of the library can count on. */
#include <errno.h>

#include <dstrace/device.h>
#include <dstrace/feedback.h>
#include <dstrace/recorder.h>
#include <dstrace/trace.h>

#include "kselftest_harness.h"

#include "base/caller.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

/* Options of any kind, from a version far in the future. */
struct later_options {
	size_t size;
	char known[1000];
	uint64_t unknown;
};

static struct dstrace_error error = DSTRACE_ERROR_INIT;

static void expect_all(struct __test_metadata *_metadata, const void *options, int code)
{
	struct dstrace_recorder *recorder;
	struct dstrace_feedback *feedback;
	struct dstrace_writer *writer;
	struct dstrace_trace *trace;

	EXPECT_EQ(code, dstrace_recorder_open(options, &recorder, &error));
	EXPECT_EQ(code, dstrace_feedback_open(options, &feedback, &error));
	EXPECT_EQ(code, dstrace_writer_open("file", options, &writer, &error));
	EXPECT_EQ(code, dstrace_trace_open_raw_pt("file", options, &trace, NULL));
	EXPECT_EQ(code, error.code);
}

TEST(options_without_a_size_are_refused)
{
	expect_all(_metadata, &(struct later_options){ 0 }, -EINVAL);
	expect_all(_metadata, NULL, -EINVAL);
	EXPECT_NE(NULL, strstr(error.message, "sizeof"));
}

TEST(an_unknown_option_is_refused_if_it_is_set)
{
	expect_all(_metadata, &(struct later_options){ sizeof(struct later_options), .unknown = 1 },
		   -E2BIG);
	EXPECT_NE(NULL, strstr(error.message, "upgrade"));
}

TEST(longer_and_shorter_options_are_taken)
{
	struct {
		struct dstrace_writer_options known;
		uint64_t unknown;
	} options = { { sizeof(options), .kind = DSTRACE_TRACE_BTS, .flags = DSTRACE_TRACE_USER },
		      0 };
	struct dstrace_writer *writer;

	ASSERT_EQ(0, dstrace_writer_open("/dev/null", &options.known, &writer, &error));
	EXPECT_EQ(0, dstrace_writer_close(writer, &error));

	/* What lies beyond the size must not be read. */
	options.known.size = offsetof(struct dstrace_writer_options, command_line);
	options.known.command_line = (char **)1;
	ASSERT_EQ(0, dstrace_writer_open("/dev/null", &options.known, &writer, &error));
	EXPECT_EQ(0, dstrace_writer_close(writer, &error));
}

TEST(results_without_a_size_are_refused)
{
	EXPECT_EQ(-EINVAL, dstrace_get_machine(&(struct dstrace_machine){ 0 }, &error));
	EXPECT_EQ(-EINVAL, dstrace_get_backend(DSTRACE_TRACE_BTS, NULL, &error));
	EXPECT_EQ(-EINVAL, dstrace_run_selftest(&(struct dstrace_selftest_result){ 0 }, &error));
	EXPECT_NE(NULL, strstr(error.message, "sizeof"));
}

TEST(a_result_fills_exactly_the_room_that_it_is_given)
{
	const size_t ours[3] = { sizeof(ours), 1, 2 };
	size_t shorter[3] = { 2 * sizeof(size_t), 7, 7 };
	size_t longer[5] = { 4 * sizeof(size_t), 7, 7, 7, 7 };

	give_struct(shorter, ours, sizeof(ours));
	EXPECT_EQ(0, memcmp(shorter, (size_t[]){ 2 * sizeof(size_t), 1, 7 }, sizeof(shorter)));
	give_struct(longer, ours, sizeof(ours));
	EXPECT_EQ(0, memcmp(longer, (size_t[]){ 4 * sizeof(size_t), 1, 2, 0, 7 }, sizeof(longer)));
}

TEST(an_unknown_flag_is_refused)
{
	struct dstrace_recorder_options options = { sizeof(options), .flags = 1U << 31 };
	struct dstrace_recorder *recorder;

	EXPECT_EQ(-E2BIG, dstrace_recorder_open(&options, &recorder, &error));
}

TEST(each_kind_is_described_and_the_next_is_refused)
{
	struct dstrace_writer_options options = { sizeof(options), .kind = 1,
						  .flags = DSTRACE_TRACE_USER };
	struct dstrace_writer *writer;

	EXPECT_EQ(NULL, dstrace_kind_info(0));
	for (; dstrace_kind_info(options.kind); options.kind++) {
		const struct dstrace_kind_info *info = dstrace_kind_info(options.kind);

		EXPECT_EQ(options.kind == DSTRACE_TRACE_PEBS, info->has_samples);
		EXPECT_EQ(options.kind == DSTRACE_TRACE_PT, info->needs_code);
		EXPECT_EQ(0, strcasecmp(info->name, info->label));
	}
	EXPECT_GT(options.kind, DSTRACE_TRACE_PEBS);
	EXPECT_EQ(-EINVAL, dstrace_writer_open("/dev/null", &options, &writer, &error));
	EXPECT_EQ(-EINVAL, dstrace_get_backend(options.kind, NULL, &error));
	EXPECT_NE(NULL, strstr(error.message, "there is no backend"));
}

TEST(only_lost_switches_and_mappings_leave_the_data_whole)
{
	for (enum dstrace_loss reason = 0; reason < 128; reason++)
		EXPECT_EQ(reason != DSTRACE_LOSS_SWITCHES && reason != DSTRACE_LOSS_LOG_FULL,
			  dstrace_loss_info(reason)->lost_data);
	EXPECT_STREQ("unknown", dstrace_loss_info(127)->name);
}

static bool is_refused(const struct dstrace_feedback_options *options, const char *cause)
{
	struct dstrace_feedback *feedback;

	return dstrace_feedback_open(options, &feedback, &error) == -EINVAL &&
	       strstr(error.message, cause);
}

TEST(bad_options_of_feedback_are_named)
{
	uint8_t bitmap[64];
	struct dstrace_feedback_options options = { sizeof(options), .bitmap_size = 64 };

	EXPECT_TRUE(is_refused(&options, "needs a bitmap"));
	options.bitmap = bitmap;
	options.bitmap_size = 63;
	EXPECT_TRUE(is_refused(&options, "power of two"));
	options.bitmap_size = 64;
	options.object = bitmap;
	EXPECT_TRUE(is_refused(&options, "no program or library is loaded"));
	options.buffer = 1ULL << 32;
	EXPECT_TRUE(is_refused(&options, "to 1 GiB"));
	options.kind = DSTRACE_TRACE_PEBS;
	EXPECT_TRUE(is_refused(&options, "BTS or PT"));
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

TEST_HARNESS_MAIN
