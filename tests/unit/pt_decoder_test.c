// SPDX-License-Identifier: GPL-2.0
/* The fast decoder of Processor Trace against libipt, on seeded random traces. */
#include <sys/mman.h>

#include "decode/pt_pass.h"
#include "kselftest_harness.h"
#include "perf/cursor.h"
#include "pt_generator.h"
#include "recording.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

#define SEEDS	   40
#define TRACE_SIZE 24000
#define PATIENCE_S 600
#define CTL_TSC_EN (1 << 10)

static struct generator generator;

struct outcome {
	uint64_t branches; /* a digest of their addresses, in order */
	uint64_t items;	   /* and of all else, with the gaps in their places */
	uint64_t times;
	uint64_t edges; /* one that does not depend on the order */
	uint64_t gaps;
	uint64_t gap_count;
};

/* Only a test with a fixture can have a time limit of its own. */
FIXTURE(seeded){};
FIXTURE_SETUP(seeded)
{
}
FIXTURE_TEARDOWN(seeded)
{
}

static void make(unsigned int seed, bool overflows)
{
	memset(&generator, 0, sizeof(generator));
	generator.overflows = overflows;
	generate(&generator, seed, TRACE_SIZE);
}

/* The packets go in as runs of random sizes. NULL on failure. */
static struct dstrace_trace *record(size_t start, size_t end)
{
	struct dstrace_writer_options options = user_bts;
	struct dstrace_writer_mapping mapping = {
		.size = sizeof(mapping),
		.start = CODE_BASE & -CODE_PAGE_SIZE,
		.length = 2 * CODE_PAGE_SIZE,
		.prot = PROT_READ | PROT_EXEC,
	};
	size_t most = 200 << below(&generator, 7);
	int fd = memfd_create("recording", 0), err;
	struct dstrace_trace *trace = NULL;
	struct dstrace_writer *writer;

	options.kind = DSTRACE_TRACE_PT;
	options.pt = (struct dstrace_pt_setup){ .rtit_ctl = CTL_TSC_EN, .tsc_khz = 1000000 };
	err = dstrace_writer_open_fd(fd, &options, &writer, NULL)
		      ?: dstrace_writer_mmap(writer, THREAD(1), &mapping, NULL)
		      ?: dstrace_writer_code(writer, THREAD(1), CODE_BASE, generator.code,
					     sizeof(generator.code), NULL);
	for (size_t size; start < end && !err; start += size) {
		size = 1 + below(&generator, end - start < most ? end - start : most);
		err = dstrace_writer_data(writer, THREAD(1), generator.bytes + start, size, NULL);
	}
	if (!dstrace_writer_close(writer, NULL) && !err)
		dstrace_trace_open_fd(fd, "recording", &trace, NULL);
	close(fd);
	return trace;
}

static uint64_t edge_digest(uint64_t from, uint64_t to, uint64_t flags)
{
	return hash_number(hash_number(from + flags) + to);
}

static void note_gap(void *context, const struct dstrace_item *item)
{
	struct outcome *outcome = context;

	digest_add(&outcome->gaps, item->loss);
	digest_add(&outcome->items, item->loss);
	outcome->gap_count++;
}

static int read_items(struct dstrace_trace *trace, enum dstrace_decoder decoder, bool untimed,
		      struct outcome *outcome)
{
	struct dstrace_cursor_options options = { .size = sizeof(options), .untimed = untimed };
	struct dstrace_decoding decoding = { sizeof(decoding), decoder, 0 };
	struct dstrace_cursor *cursor = NULL;
	const struct dstrace_item *item;
	int result = dstrace_trace_set_decoding(trace, &decoding, NULL)
			     ?: dstrace_cursor_open(trace, &options, &cursor, NULL);

	*outcome = (struct outcome){ 0 };
	while (result >= 0 && (result = dstrace_cursor_next(cursor, &item, NULL)) > 0) {
		if (item->type == DSTRACE_ITEM_GAP)
			note_gap(outcome, item);
		for (size_t i = 0; i < item->count; i++) {
			const struct dstrace_branch *branch = &item->branches[i];

			digest_add(&outcome->branches, branch->from);
			digest_add(&outcome->branches, branch->to);
			digest_add(&outcome->items, branch->flags);
			digest_add(&outcome->times, item->time);
			outcome->edges += edge_digest(branch->from, branch->to, branch->flags);
		}
	}
	dstrace_cursor_close(cursor);
	return result;
}

static int count_edges(struct dstrace_trace *trace, unsigned int jobs, struct outcome *outcome)
{
	struct dstrace_edges_options options = { sizeof(options), NULL, note_gap, outcome, NULL };
	struct dstrace_decoding decoding = { sizeof(decoding), DSTRACE_DECODER_FAST, jobs };
	const struct dstrace_edge *list;
	struct dstrace_edges *edges;
	size_t count;

	*outcome = (struct outcome){ 0 };
	if (dstrace_trace_set_decoding(trace, &decoding, NULL) ||
	    dstrace_edges_count(trace, &options, &edges, NULL))
		return -1;
	list = dstrace_edges_list(edges, &count);
	for (size_t i = 0; i < count; i++)
		outcome->edges +=
			list[i].count * edge_digest(list[i].from, list[i].to, list[i].flags);
	dstrace_edges_close(edges);
	return 0;
}

/* Says how a way of decoding differs from libipt's, which gives @wanted. */
static const char *difference(size_t start, size_t end, struct outcome *wanted)
{
	struct dstrace_trace *trace = record(start, end);
	const char *what = "none";
	struct outcome got;

	if (!trace || read_items(trace, DSTRACE_DECODER_LIBIPT, false, wanted))
		what = "no reference";
	else if (read_items(trace, DSTRACE_DECODER_FAST, true, &got) ||
		 got.branches != wanted->branches || got.items != wanted->items)
		what = "items";
	else if (read_items(trace, DSTRACE_DECODER_FAST, false, &got) || got.times != wanted->times)
		what = "times";
	else if (count_edges(trace, 1, &got) || got.edges != wanted->edges ||
		 got.gaps != wanted->gaps)
		what = "counts";
	else if (count_edges(trace, 3, &got) || got.edges != wanted->edges ||
		 got.gaps != wanted->gaps)
		what = "counts on threads";
	dstrace_trace_close(trace);
	return what;
}

#define EXPECT_NO_DIFFERENCE(start, end, wanted)             \
	EXPECT_STREQ("none", difference(start, end, wanted)) \
	TH_LOG("seed %u", seed)

TEST_F_TIMEOUT(seeded, whole_traces_give_the_branches_that_were_taken, PATIENCE_S)
{
	for (unsigned int seed = 0; seed < SEEDS; seed++) {
		struct outcome wanted = { 0 };

		make(seed, false);
		EXPECT_NO_DIFFERENCE(0, generator.size, &wanted);
		EXPECT_EQ(0, wanted.gap_count) TH_LOG("seed %u", seed);
		EXPECT_EQ(generator.digest, wanted.branches) TH_LOG("seed %u", seed);
	}
}

/* The end of the first PSB+ from @offset on that has an address, or of the trace. */
static size_t first_address(size_t offset)
{
	struct pt_piece rest = { .bytes = generator.bytes + offset,
				 .size = generator.size - offset };
	static struct pt_segment parsed;

	while (rest.size) {
		struct pt_piece segment = pass_take_segment(&rest);

		if (segment_parse(&parsed, &segment, false) && parsed.header_size)
			return segment.bytes + parsed.header_size - generator.bytes;
	}
	return generator.size;
}

/* Or the other tests would compare libipt with itself. */
TEST_F_TIMEOUT(seeded, whole_traces_need_no_libipt, PATIENCE_S)
{
	size_t parts = 0;

	for (unsigned int seed = 0; seed < SEEDS; seed++) {
		struct dstrace_cursor_options reading = { .size = sizeof(reading),
							  .untimed = true };
		struct pt_decoder_options options;
		struct dstrace_cursor *cursor;
		struct pt_decoder *decoder;
		struct dstrace_trace *trace;
		struct pt_counted counted[AHEAD_PARTS];
		size_t done = 0;
		struct tally tally = { 0 };
		struct pt_work work;

		make(seed, false);
		trace = record(0, generator.size);
		ASSERT_NE(NULL, trace);
		ASSERT_EQ(0, dstrace_cursor_open(trace, &reading, &cursor, NULL));
		ASSERT_EQ(1, pt_cursor_next_work(cursor, &work, NULL));
		options = pt_cursor_decoding(cursor);
		options.tally = &tally;
		decoder = pt_decoder_open(&options);
		work.piece = (struct pt_piece){ .bytes = generator.bytes, .size = generator.size };
		ASSERT_EQ(0, pt_decoder_count_ahead(decoder, &work.piece, &work.view, counted));
		for (size_t i = 0; i < AHEAD_PARTS; i++) {
			if (!counted[i].end)
				continue;
			EXPECT_EQ(first_address(done), counted[i].start) TH_LOG("seed %u", seed);
			done = counted[i].end;
			parts++;
		}
		EXPECT_EQ(generator.size, first_address(done)) TH_LOG("seed %u", seed);
		pt_decoder_close(decoder);
		free(tally.slots);
		dstrace_cursor_close(cursor);
		dstrace_trace_close(trace);
	}
	EXPECT_LT(3 * SEEDS, parts);
}

TEST_F_TIMEOUT(seeded, overflows_wrapped_starts_and_cut_ends, PATIENCE_S)
{
	uint64_t gaps = 0;

	for (unsigned int seed = SEEDS; seed < 2 * SEEDS; seed++) {
		struct outcome wanted = { 0 };
		size_t start, end;

		make(seed, true);
		start = below(&generator, TRACE_SIZE / 4);
		end = generator.size - below(&generator, TRACE_SIZE / 4);
		EXPECT_NO_DIFFERENCE(start, end, &wanted);
		gaps += wanted.gap_count;
	}
	EXPECT_LT(SEEDS, gaps);
}

TEST_F_TIMEOUT(seeded, damaged_packets_and_code, PATIENCE_S)
{
	uint64_t gaps = 0;

	for (unsigned int seed = 2 * SEEDS; seed < 4 * SEEDS; seed++) {
		struct outcome wanted = { 0 };

		make(seed, false);
		for (size_t i = below(&generator, 40); i--;)
			generator.bytes[below(&generator, generator.size)] = below(&generator, 256);
		if (seed % 8 == 0)
			generator.code[below(&generator, sizeof(generator.code))] ^= 0x7b;
		EXPECT_NO_DIFFERENCE(0, generator.size, &wanted);
		gaps += wanted.gap_count;
	}
	EXPECT_LT(SEEDS, gaps);
}

TEST(psbs_are_found_at_any_offset)
{
	uint8_t bytes[160];

	for (size_t size = PSB_SIZE; size <= sizeof(bytes); size++) {
		for (size_t at = 0; at + PSB_SIZE <= size; at++) {
			memset(bytes, 0x82, sizeof(bytes));
			/* NOLINTNEXTLINE(bugprone-not-null-terminated-result): not a string */
			memcpy(bytes + at, PSB_BYTES, PSB_SIZE);
			ASSERT_EQ(at, psb_first(bytes, size));
			ASSERT_EQ(at, psb_last(bytes, size));
			ASSERT_EQ(at + PSB_SIZE - 1, psb_first(bytes, at + PSB_SIZE - 1));
		}
	}
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

TEST_HARNESS_MAIN
