// SPDX-License-Identifier: GPL-2.0
/* The module's ring, against a model that keeps everything ever written. Seeds are fixed. */
#include "kselftest_harness.h"

#include "base/table.h"
#include "core/base/ring.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

enum {
	RINGS = 300,
	WRITES = 200,
	MAX_SIZE = 2048,
	GUARD = 64,
	GUARD_BYTE = 0xa5
};

static struct dstrace_ring ring;
static struct dstrace_ring_state shared;
static u8 memory[GUARD + MAX_SIZE + GUARD] __attribute__((aligned(8)));

static struct {
	u8 bytes[WRITES * 3 * MAX_SIZE];
	bool starts_record[WRITES * 3 * MAX_SIZE];
	u64 origin; /* the position of the first byte */
	size_t length;
} model;

static u64 random_below(u64 limit)
{
	static u64 counter;

	return hash_number(++counter) % limit;
}

/* Some rings start near 2^32, where a position cut to 32 bits would show. */
static void new_ring(bool overwrite, bool log)
{
	static const size_t record_sizes[] = { 1, 7, 12, 24, 176 };

	ring = (struct dstrace_ring){ .base = memory + GUARD,
				      .overwrite = overwrite,
				      .shared = &shared };
	if (log) {
		ring.record_size = DSTRACE_LOG_RECORDS;
		ring.size = 8 * (4 + random_below(MAX_SIZE / 8 - 3));
	} else {
		ring.record_size = record_sizes[random_below(ARRAY_SIZE(record_sizes))];
		ring.size = ring.record_size + random_below(random_below(4) ? MAX_SIZE - 176 : 30);
	}
	ring.head = model.origin = random_below(2) * (UINT32_MAX / ring.size * ring.size);
	shared.head = shared.tail = ring.head;
	memset(memory, GUARD_BYTE, sizeof(memory));
	memset(model.starts_record, 0, model.length);
	model.length = 0;
}

/* Writes at most @limit bytes, and often all that it can. False if no record fits. */
static bool write_something(size_t limit)
{
	size_t unit = ring.record_size ?: 8, least = ring.record_size ? 1 : 4;
	size_t most = limit / unit, size;
	u8 *bytes = model.bytes + model.length;

	if (most < least)
		return false;
	if (random_below(5))
		most = least + random_below((most - least) / (1 + random_below(8)) + 1);
	size = most * unit;
	for (size_t i = 0; i < size; i++)
		bytes[i] = random_below(256);
	if (!ring.record_size)
		memcpy(bytes + offsetof(struct dstrace_log_header, size), &(u16){ size },
		       sizeof(u16));
	for (size_t i = 0; i < size; i += ring.record_size ?: size)
		model.starts_record[model.length + i] = true;
	model.length += size;
	dstrace_ring_write(&ring, bytes, size);
	return true;
}

static bool holds_the_model_from(u64 position)
{
	for (; position < model.origin + model.length; position++)
		if (memory[GUARD + position % ring.size] != model.bytes[position - model.origin])
			return false;
	for (size_t i = 0; i < GUARD; i++)
		if (memory[i] != GUARD_BYTE || memory[GUARD + ring.size + i] != GUARD_BYTE)
			return false;
	return shared.head == position;
}

/* Where the oldest record begins that fits together with all newer ones. */
static u64 oldest_that_fits(void)
{
	size_t start = model.length > ring.size ? model.length - ring.size : 0;

	while (start < model.length && !model.starts_record[start])
		start++;
	return model.origin + start;
}

static u64 nonsense_tail(void)
{
	if (random_below(2))
		return ring.head + 1 + random_below(1ULL << random_below(63));
	return ring.head - ring.size - 1 - random_below(1ULL << random_below(63));
}

static void check_streaming(struct __test_metadata *_metadata, bool log)
{
	for (int i = 0; i < RINGS; i++) {
		new_ring(false, log);
		for (int turn = 0; turn < WRITES; turn++) {
			u64 tail = shared.tail, unread = model.origin + model.length - tail;

			shared.tail = nonsense_tail();
			ASSERT_EQ(0, dstrace_ring_room(&ring));
			shared.tail = tail;
			shared.head = random_below(2) ? nonsense_tail() : shared.head;

			ASSERT_EQ(ring.size - unread, dstrace_ring_room(&ring));
			if (!write_something(ring.size - unread))
				shared.head = ring.head;
			ASSERT_EQ(tail, shared.tail);
			ASSERT_TRUE(holds_the_model_from(tail));
			shared.tail += random_below(shared.head - tail + 1);
		}
	}
}

static void check_overwriting(struct __test_metadata *_metadata, bool log)
{
	for (int i = 0; i < RINGS; i++) {
		new_ring(true, log);
		for (int turn = 0; turn < WRITES; turn++) {
			shared.tail = shared.head = nonsense_tail();
			ASSERT_EQ(ring.size, dstrace_ring_room(&ring));
			ASSERT_TRUE(write_something(log ? ring.size : 3 * ring.size));
			ASSERT_EQ(oldest_that_fits(), shared.tail);
			ASSERT_TRUE(holds_the_model_from(shared.tail));
		}
	}
}

TEST(a_stream_of_fixed_records_keeps_what_is_unread)
{
	check_streaming(_metadata, false);
}

TEST(a_stream_of_log_records_keeps_what_is_unread)
{
	check_streaming(_metadata, true);
}

TEST(overwriting_keeps_as_many_fixed_records_as_fit)
{
	check_overwriting(_metadata, false);
}

TEST(overwriting_keeps_as_many_log_records_as_fit)
{
	check_overwriting(_metadata, true);
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

TEST_HARNESS_MAIN
