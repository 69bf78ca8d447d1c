// SPDX-License-Identifier: GPL-2.0
/* The fast decoder of Processor Trace against libipt, on seeded random traces. */
#include "backend_pt/pt_work.h"
#include "decode/block_pool.h"
#include "feedback/bitmap.h"
#include "kselftest_harness.h"
#include "pt/pt_pass.h"
#include "pt_difference.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

#define SEEDS	   40
#define TRACE_SIZE 24000
#define PATIENCE_S 600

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
	generate(&generator, seed, TRACE_SIZE, overflows);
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
	struct span_request request = { &(struct pt_hardware){ 0 }, &(struct pt_state){ 0 },
					.needs_header = true };
	static struct pt_span span;

	for (; rest.size; pt_piece_take(&rest, span.size)) {
		if (span_parse(&span, &rest, &request))
			return rest.bytes + span.header_size - generator.bytes;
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
	EXPECT_EQ(SEEDS, parts);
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

static size_t expand(const void *decoder, uint32_t number, struct dstrace_branch *branches)
{
	return pt_decoder_expand(decoder, number, branches);
}

/*
 * From the second half of the trace, and then from all of it in a new era. The object is half of
 * the code. Returns whether there were runs.
 */
static bool fill_bitmap(struct dstrace_cursor *cursor, const struct code_view *view, bool by_runs,
			uint8_t *counters, size_t size)
{
	struct bitmap bitmap = { .counters = memset(counters, 0, size),
				 .size = size,
				 .start = CODE_BASE,
				 .length = sizeof(generator.code) / 2 };
	struct pt_decoder_options options = pt_cursor_decoding(cursor);
	static struct pt_batch batch;
	struct pt_decoder *decoder;
	size_t run_count = 0;

	options.libipt_only = !by_runs;
	options.numbers_runs = by_runs;
	decoder = pt_decoder_open(&options);
	for (size_t half = 2; half--; pt_decoder_flush(decoder)) {
		struct pt_piece piece = { .bytes = generator.bytes, .size = generator.size };
		struct pt_state state = { 0 };

		pt_piece_take(&piece, half * generator.size / 2);
		pt_piece_take(&piece, psb_first(piece.bytes, piece.size));
		pt_decoder_begin(decoder, &state, &piece, view, false);
		while (pt_decoder_next(decoder, &batch) > 0) {
			struct pt_run_list list = pt_decoder_runs(decoder);

			bitmap_add_runs(&bitmap, &(struct self_runs){ list.numbers, list.count,
								      list.era, expand, decoder });
			bitmap_add(&bitmap, batch.branches, batch.count);
			run_count += list.count;
		}
	}
	pt_decoder_close(decoder);
	bitmap_settle(&bitmap);
	bitmap_release(&bitmap);
	return run_count;
}

TEST_F_TIMEOUT(seeded, runs_fill_a_bitmap_as_their_branches_do, PATIENCE_S)
{
	for (unsigned int seed = 0; seed < SEEDS / 4; seed++) {
		struct dstrace_cursor_options reading = { .size = sizeof(reading),
							  .untimed = true };
		static uint8_t wanted[1 << 16], got[sizeof(wanted)];
		struct dstrace_cursor *cursor;
		struct dstrace_trace *trace;
		struct pt_work work;

		make(seed, seed % 2);
		trace = record(0, generator.size);
		ASSERT_NE(NULL, trace);
		ASSERT_EQ(0, dstrace_cursor_open(trace, &reading, &cursor, NULL));
		ASSERT_EQ(1, pt_cursor_next_work(cursor, &work, NULL));
		EXPECT_FALSE(fill_bitmap(cursor, &work.view, false, wanted, sizeof(wanted)));
		EXPECT_TRUE(fill_bitmap(cursor, &work.view, true, got, sizeof(got)));
		EXPECT_EQ(0, memcmp(wanted, got, sizeof(got))) TH_LOG("seed %u", seed);
		dstrace_cursor_close(cursor);
		dstrace_trace_close(trace);
	}
}

/* Keys grow wide while block 0 loops on itself, and are then used on a random way. */
TEST_F_TIMEOUT(seeded, keys_of_every_width, PATIENCE_S)
{
	const unsigned int seed = 2;
	struct outcome wanted = { 0 };
	size_t block = 1;

	generator_begin(&generator, seed);
	generator.tnt_room = 47;
	make_block(&generator, 0, JCC, 0);
	for (size_t i = 0; i < 2000000; i++) {
		if (generator.size - generator.last_psb > 4096)
			put_psb(&generator, start_of(0));
		put_bit(&generator, true);
		note_branch(&generator, start_of(1) - ending_size(JCC), 0);
	}
	put_bit(&generator, false);
	while (generator.size < TRACE_ROOM * 3 / 4) {
		if (generator.size - generator.last_psb > 4096)
			put_psb(&generator, start_of(block));
		block = run_block(&generator, block);
	}
	generator_end(&generator, block);
	EXPECT_NO_DIFFERENCE(0, generator.size, &wanted);
	EXPECT_EQ(generator.digest, wanted.branches);
}

/* Only libipt 2.1 and later make these. */
TEST(the_status_of_a_psb_is_no_branch)
{
	struct pt_event event = { .type = ptev_enabled, .status_update = true };
	struct pt_flow *flow = pt_flow_open(&(struct pt_hardware){ 0 }, NULL);
	struct pt_state state = { .enabled = true, .ip = CODE_BASE };
	static struct pt_batch batch;

	event.variant.enabled.ip = CODE_BASE + 1;
	EXPECT_TRUE(pt_flow_take_event(flow, &state, &(struct code_view){ 0 }, &event, &batch));
	EXPECT_EQ(0, batch.count);
	EXPECT_EQ(CODE_BASE, state.ip);
	pt_flow_close(flow);
}

#define IDLE_SEGMENT PSB_BYTES PSBEND_BYTES "\0\0\0\0\0\0\0\0\0\0\0"

/* The size of the shortest span of three idle segments and one with a TIP.PGE, or 0 for none. */
static size_t idle_span(const struct pt_state *state)
{
	static const uint8_t bytes[] =
		IDLE_SEGMENT IDLE_SEGMENT IDLE_SEGMENT IDLE_SEGMENT "\x31\x00\x10";
	struct pt_piece piece = { .bytes = bytes, .size = sizeof(bytes) };
	static const struct pt_hardware hardware;
	struct span_request request = { .hardware = &hardware, .state = state };
	static struct pt_span span;

	return span_parse(&span, &piece, &request) ? span.size : 0;
}

TEST(a_row_of_idle_psbs_is_one_span)
{
	EXPECT_EQ(3 * (sizeof(IDLE_SEGMENT) - 1), idle_span(&(struct pt_state){ 0 }));
}

TEST(a_span_begins_after_a_gap_once_packets_have_stopped)
{
	struct pt_state state = { .lost = DSTRACE_LOSS_NO_CODE };

	EXPECT_EQ(0, idle_span(&state));
	state.loss_told = true;
	EXPECT_NE(0, idle_span(&state));
	state.enabled = true;
	EXPECT_EQ(0, idle_span(&state));
	state.enabled = false;
	state.in_guest = true;
	EXPECT_EQ(0, idle_span(&state));
}

TEST(a_pool_gives_lasting_blocks_for_their_space_and_mode)
{
	static const struct dstrace_space spaces[2];
	struct block_pool *pool = block_pool_open();

	ASSERT_NE(NULL, pool);
	block_pool_add(pool, spaces, &(struct block){ .start = 0, .transient = true }, 64);
	for (uint64_t start = 1; start <= BLOCK_POOL_ROOM + 1; start++)
		block_pool_add(pool, spaces, &(struct block){ .start = start, .next = ~start }, 64);
	for (uint64_t start = 1; start <= BLOCK_POOL_ROOM; start++) {
		const struct block *block = block_pool_find(pool, spaces, start, 64);

		ASSERT_EQ(~start, block ? block->next : 0);
		ASSERT_EQ(NULL, block_pool_find(pool, spaces, start, 32));
		ASSERT_EQ(NULL, block_pool_find(pool, spaces + 1, start, 64));
	}
	EXPECT_EQ(NULL, block_pool_find(pool, spaces, 0, 64));
	EXPECT_EQ(NULL, block_pool_find(pool, spaces, BLOCK_POOL_ROOM + 1, 64));
	free(pool);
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
