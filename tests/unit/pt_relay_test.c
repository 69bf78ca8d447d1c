// SPDX-License-Identifier: GPL-2.0
/* Cursors that decode Processor Trace on several threads, against those on one. */
#include <pthread.h>
#include <sys/mman.h>
#include <sys/param.h>

#include <dstrace/code.h>

#include "backend_pt/pt_relay.h"
#include "kselftest_harness.h"
#include "pt_generator.h"
#include "recording.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

#define SEEDS	   4
#define TRACE_SIZE 250000
#define PATIENCE_S 600
#define CTL_TSC_EN (1 << 10)

/* Packets. */
#define SIX_TAKEN    0xfe
#define MODE_AND_FUP "\x99\x01\xdd"
#define PSBEND	     "\x02\x23"

static struct generator generator;

/* Only a test with a fixture can have a time limit of its own. */
FIXTURE(seeded){};
FIXTURE_SETUP(seeded)
{
}
FIXTURE_TEARDOWN(seeded)
{
}

/* Two threads run the generator's trace, in turns of up to @most bytes. NULL on failure. */
static struct dstrace_trace *record(size_t most)
{
	struct dstrace_writer_options options = user_bts;
	struct dstrace_writer_mapping mapping = {
		.size = sizeof(mapping),
		.start = CODE_BASE & -CODE_PAGE_SIZE,
		.length = 2 * CODE_PAGE_SIZE,
		.prot = PROT_READ | PROT_EXEC,
	};
	int fd = memfd_create("recording", 0), err;
	struct dstrace_trace *trace = NULL;
	struct dstrace_writer *writer;
	size_t done[2] = { 0 };

	options.kind = DSTRACE_TRACE_PT;
	options.pt = (struct dstrace_pt_setup){ .rtit_ctl = CTL_TSC_EN, .tsc_khz = 1000000 };
	err = dstrace_writer_open_fd(fd, &options, &writer, NULL)
		      ?: dstrace_writer_mmap(writer, THREAD(1), &mapping, NULL)
		      ?: dstrace_writer_code(writer, THREAD(1), CODE_BASE, generator.code,
					     sizeof(generator.code), NULL);
	while (!err && done[0] + done[1] < 2 * generator.size) {
		size_t i = below(&generator, 2), size = 1 + below(&generator, most);

		size = MIN(size, generator.size - done[i]);
		if (size)
			err = dstrace_writer_data(writer, THREAD(1 + i), generator.bytes + done[i],
						  size, NULL);
		done[i] += size;
	}
	if (!dstrace_writer_close(writer, NULL) && !err)
		dstrace_trace_open_fd(fd, "recording", &trace, NULL);
	close(fd);
	return trace;
}

/* The program is linked with --wrap for these two. */
static int running;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
typeof(pthread_create) __real_pthread_create, __wrap_pthread_create;
typeof(pthread_join) __real_pthread_join, __wrap_pthread_join;

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
			  void *argument)
{
	running++;
	return __real_pthread_create(thread, attributes, run, argument);
}

int __wrap_pthread_join(pthread_t thread, void **result)
{
	running--;
	return __real_pthread_join(thread, result);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* Bytes that the process gains at its next item. */
static size_t ballast;

struct reading {
	uint64_t digest; /* of all that a caller sees, but where batches end */
	uint64_t branches;
	uint64_t relayed; /* of those */
	uint64_t gaps;
	size_t helpers; /* at the end */
};

static void take_item(struct reading *reading, const struct dstrace_cursor *cursor,
		      const struct dstrace_item *item)
{
	struct dstrace_view view;
	uint64_t head;

	if (ballast)
		(void)mmap(NULL, ballast, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	ballast = 0;
	dstrace_cursor_view(cursor, &view);
	head = hash_number(item->time + item->thread->tid) + view.position;
	if (item->type != DSTRACE_ITEM_BRANCHES) {
		digest_add(&reading->digest, head + item->type);
		digest_add(&reading->digest,
			   item->type == DSTRACE_ITEM_GAP ? item->loss : item->payload);
	}
	for (size_t i = 0; i < item->count; i++) {
		const struct dstrace_branch *branch = &item->branches[i];

		digest_add(&reading->digest,
			   branch->from + (branch->to << 24) + branch->flags + head);
	}
	reading->gaps += item->type == DSTRACE_ITEM_GAP;
	reading->branches += item->count;
	if (pt_of(cursor)->batch != &pt_of(cursor)->own_batch)
		reading->relayed += item->count;
}

static struct reading read_with(struct dstrace_trace *trace, struct dstrace_cursor_options options,
				uint64_t flags)
{
	const struct dstrace_decoding decoding = { sizeof(decoding), .jobs = 3, .flags = flags };
	struct reading reading = { 0 };
	const struct dstrace_item *item;
	struct dstrace_cursor *cursor;
	int result;

	options.size = sizeof(options);
	if (dstrace_trace_set_decoding(trace, &decoding, NULL) ||
	    dstrace_cursor_open(trace, &options, &cursor, NULL))
		return reading;
	while ((result = dstrace_cursor_next(cursor, &item, NULL)) > 0)
		take_item(&reading, cursor, item);
	digest_add(&reading.digest, dstrace_cursor_last_address(cursor) + result);
	reading.helpers = running;
	dstrace_cursor_close(cursor);
	return reading;
}

/* Returns what threads read of the whole trace, which it closes. */
static struct reading expect_the_same(struct __test_metadata *_metadata,
				      struct dstrace_trace *trace, unsigned int seed)
{
	const struct dstrace_cursor_options ways[] = {
		{ .thread = dstrace_trace_thread(trace, 1), .last = seed % 2 ? 300000 : 0 },
		{ .untimed = seed % 2 },
	};
	struct reading one, several;

	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		one = read_with(trace, ways[i], 0);
		several = read_with(trace, ways[i], DSTRACE_DECODE_AHEAD);
		EXPECT_LT(0, one.branches);
		EXPECT_EQ(one.digest, several.digest) TH_LOG("seed %u, way %zu", seed, i);
	}
	dstrace_trace_close(trace);
	return several;
}

/* Turns that are shorter than the PSB period leave little to guess from. */
static const size_t turns[SEEDS] = { 300, 5000, 60000, 200000 };

TEST_F_TIMEOUT(seeded, whole_traces_need_no_second_decoding, PATIENCE_S)
{
	for (unsigned int seed = 0; seed < SEEDS; seed++) {
		struct reading reading;

		generate(&generator, seed, TRACE_SIZE, false);
		reading = expect_the_same(_metadata, record(turns[seed]), seed);
		EXPECT_EQ(0, reading.gaps);
		/* The threads start after a quarter of it at the latest. */
		EXPECT_LT(reading.branches / 2, reading.relayed) TH_LOG("seed %u", seed);
	}
}

TEST_F_TIMEOUT(seeded, overflows_and_damage, PATIENCE_S)
{
	for (unsigned int seed = 0; seed < SEEDS; seed++) {
		generate(&generator, SEEDS + seed, TRACE_SIZE, true);
		for (size_t i = 0; i < 200; i++)
			generator.bytes[below(&generator, generator.size)] = below(&generator, 256);
		generator.size -= below(&generator, 1000);
		EXPECT_LT(0, expect_the_same(_metadata, record(turns[seed]), seed).gaps);
	}
}

/* A loop of @jumps and a jnz. Each of the @segments has @tnts packets, and only the first a time.
 */
static void spin(size_t jumps, size_t segments, size_t tnts)
{
	const uint64_t start = CODE_BASE, time = TSC_OPCODE | 1000000ULL << 8;
	uint8_t *to = generator.code;

	generate(&generator, 0, 0, false);
	for (size_t i = 0; i < jumps; i++)
		to = mempcpy(to, (uint8_t[]){ 0xeb, 0 }, 2);
	memcpy(to, (uint8_t[]){ 0x75, -2 * jumps - 2 }, 2);

	to = generator.bytes;
	for (size_t i = 0; i < segments; i++) {
		to = mempcpy(mempcpy(to, PSB_BYTES, PSB_SIZE), &time, i ? 0 : sizeof(time));
		to = mempcpy(mempcpy(to, MODE_AND_FUP, 3), &start, sizeof(start));
		to = (uint8_t *)memset(mempcpy(to, PSBEND, 2), SIX_TAKEN, tnts) + tnts;
	}
	generator.size = to - generator.bytes;
}

TEST_F_TIMEOUT(seeded, a_wrong_guess_is_not_taken, PATIENCE_S)
{
	spin(0, 30, 13000);
	EXPECT_EQ(0, expect_the_same(_metadata, record(200000), 0).gaps);
}

TEST_F_TIMEOUT(seeded, a_piece_may_have_too_many_branches_to_keep, PATIENCE_S)
{
	struct reading reading;

	spin(60, 1, 1500);
	/* PADs, so that it is worth threads. */
	memset(generator.bytes + generator.size, 0, 70000);
	generator.size += 70000;
	reading = expect_the_same(_metadata, record(200000), 0);
	EXPECT_EQ(0, reading.gaps);
	EXPECT_LT(0, reading.helpers);
	EXPECT_GT(reading.branches / 2, reading.relayed);
}

TEST_F_TIMEOUT(seeded, only_a_caller_that_asks_gets_threads, PATIENCE_S)
{
	const struct dstrace_cursor_options options = { .untimed = true };
	struct dstrace_trace *trace;

	generate(&generator, 1, TRACE_SIZE, false);
	trace = record(60000);
	EXPECT_EQ(0, read_with(trace, options, 0).helpers);
	EXPECT_LT(0, read_with(trace, options, DSTRACE_DECODE_AHEAD).helpers);
	EXPECT_EQ(0, running);
	EXPECT_EQ(0, read_with(trace, options, DSTRACE_DECODE_AHEAD << 1).branches);
	dstrace_trace_close(trace);
}

TEST_F_TIMEOUT(seeded, a_process_that_grows_large_keeps_one_helper, PATIENCE_S)
{
	const struct dstrace_cursor_options options = { 0 };
	struct reading one, growing;
	struct dstrace_trace *trace;

	generate(&generator, 2, TRACE_SIZE, true);
	trace = record(5000);
	one = read_with(trace, options, 0);
	ballast = 161 << 20;
	growing = read_with(trace, options, DSTRACE_DECODE_AHEAD);
	EXPECT_EQ(one.digest, growing.digest);
	EXPECT_EQ(1, growing.helpers);
	dstrace_trace_close(trace);
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

TEST_HARNESS_MAIN
