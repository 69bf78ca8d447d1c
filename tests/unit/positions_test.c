// SPDX-License-Identifier: GPL-2.0
/* Built for i386, where a plain access to a 64-bit position takes two instructions. */
#include <pthread.h>

#include "kselftest_harness.h"

#include "live/rings.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

#define ROUNDS 3000000

/* Each half differs, so a mixture is neither. */
#define BEFORE_CARRY 0x0fffffff8ULL
#define AFTER_CARRY  0x100000010ULL

static struct dstrace_control_page control;
static struct rings rings = { .control = &control, .data.state = &control.data };
static bool finished;

static bool is_torn(uint64_t position)
{
	return position != BEFORE_CARRY && position != AFTER_CARRY;
}

/* As the module does it, with CMPXCHG8B. Counts the torn tails that it sees. */
static void *play_module(void *torn_tails)
{
	while (!__atomic_load_n(&finished, __ATOMIC_RELAXED)) {
		__sync_fetch_and_xor(&control.data.head, BEFORE_CARRY ^ AFTER_CARRY);
		*(int *)torn_tails +=
			is_torn(__sync_val_compare_and_swap(&control.data.tail, 0, 0));
	}
	return NULL;
}

TEST(positions_are_never_torn)
{
	int torn_heads = 0, torn_tails = 0;
	pthread_t module;

	control.data.head = control.data.tail = BEFORE_CARRY;
	ASSERT_EQ(0, pthread_create(&module, NULL, play_module, &torn_tails));
	for (int i = 0; i < ROUNDS; i++) {
		torn_heads += is_torn(ring_head(&rings.data));
		rings_consume(&rings, i % 2 ? BEFORE_CARRY : AFTER_CARRY, 0);
	}
	__atomic_store_n(&finished, true, __ATOMIC_RELAXED);
	pthread_join(module, NULL);

	EXPECT_EQ(0, torn_heads);
	EXPECT_EQ(0, torn_tails);
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

TEST_HARNESS_MAIN
