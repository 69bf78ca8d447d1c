// SPDX-License-Identifier: GPL-2.0
/* Each allocation of a tracer's life fails in turn. It needs a kernel with fault injection. */

/* Every round of PEBS hooks perf and unhooks it, each time with grace periods. */
#define SECONDS_PER_TEST 1200

#include "harness.h"
#include "reader.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

#define RING	 DSTRACE_MIN_PT_RING_SIZE
#define LOCKABLE (1024 * KIB)

static void fail_any_kind_quietly(void)
{
	write_file("/sys/kernel/debug/failslab/ignore-gfp-wait", "N");
	write_file("/sys/kernel/debug/failslab/verbose", "0");
	write_file("/sys/kernel/debug/fail_page_alloc/ignore-gfp-wait", "N");
	write_file("/sys/kernel/debug/fail_page_alloc/ignore-gfp-highmem", "N");
	write_file("/sys/kernel/debug/fail_page_alloc/min-order", "0");
	write_file("/sys/kernel/debug/fail_page_alloc/verbose", "0");
}

/* Returns whether an allocation has failed since the last call. 0 lets all succeed. */
static bool fail_nth(int countdown, unsigned int nth)
{
	char text[16] = "";
	bool failed;

	MUST(pread(countdown, text, sizeof(text) - 1, 0) > 0);
	failed = *text == '0';
	MUST(write(countdown, text, snprintf(text, sizeof(text), "%u", nth)) > 0);
	return failed;
}

/* Returns the tracer's id, or a negated errno. */
static long live(struct dstrace_ioc_attach request)
{
	int device = open("/dev/dstrace", O_RDWR);
	long id = device < 0 ? -errno : try_attach(device, request);

	if (id > 0) {
		void *ring = map_region(device, id, DSTRACE_REGION_DATA, RING, PROT_READ);

		/* That allocates too, and a mapping keeps the tracer. */
		while (ring != MAP_FAILED && munmap(ring, RING))
			continue;
	}
	close(device);
	return id;
}

static void fail_each(struct __test_metadata *_metadata, enum dstrace_unit unit)
{
	struct dstrace_ioc_attach request = plain_request(DSTRACE_F_START, RING);
	struct dstrace_ioc_attach all = plain_request(0, LOCKABLE - DSTRACE_MIN_RING_SIZE - PAGE);
	int countdown = open("/proc/thread-self/fail-nth", O_RDWR);
	unsigned int nth = 0, refusals = 0;
	long result;

	MUST(countdown >= 0);
	request.unit = all.unit = unit;
	if (unit == DSTRACE_UNIT_PEBS) {
		request.event = info_of(unit).pebs_events[DSTRACE_EVENT_BRANCHES];
		request.sample_period = 1000;
		all.unit = DSTRACE_UNIT_NONE;
	}
	fail_any_kind_quietly();
	become_ordinary(LOCKABLE);
	ASSERT_LT(0, live(request));
	do {
		fail_nth(countdown, ++nth);
		result = live(request);
		refusals += result < 0;
		EXPECT_TRUE(result > 0 || result == -ENOMEM)
		TH_LOG("allocation %u gave %ld", nth, result);
	} while (fail_nth(countdown, 0));

	TH_LOG("%u allocations, %u refusals", nth - 1, refusals);
	EXPECT_LT(5, refusals);
	EXPECT_LT(0, result);
	EXPECT_LT(0, live(all)) TH_LOG("locked memory is still charged");
}

TEST(bts)
{
	fail_each(_metadata, DSTRACE_UNIT_BTS);
}

TEST(pt)
{
	fail_each(_metadata, DSTRACE_UNIT_PT);
}

TEST(pebs)
{
	fail_each(_metadata, DSTRACE_UNIT_PEBS);
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

/* With no tracer kept, so that the hooks are made and unmade each time. */
TEST_HARNESS_MAIN
