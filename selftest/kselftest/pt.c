// SPDX-License-Identifier: GPL-2.0
/* Processor Trace through the device: one-shot and circular buffers, and what is read back. */
#include <pthread.h>

#include "harness.h"
#include "reader.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

#define SIZE (64 * KIB)

/* An indirect call takes at least 2 bytes and at most 10. */
#define STEPS_TO_FILL(size) ((size) / 2)

#define RTIT_CTL_USER_TOPA_BRANCHES 0x2108

static struct dstrace_ioc_attach pt_request(uint32_t flags, uint32_t size, uint32_t order)
{
	struct dstrace_ioc_attach request = plain_request(flags, size);

	request.unit = DSTRACE_UNIT_PT;
	request.chunk_order = order;
	return request;
}

static struct dstrace_ioc_status status_of(const struct tracer *tracer)
{
	struct dstrace_ioc_status status = { .size = sizeof(status), .id = tracer->about.id };

	MUST(!ioctl(tracer->device, DSTRACE_IOC_STATUS, &status));
	return status;
}

static bool is_psb(const char *at)
{
	return !memcmp(at, "\x02\x82\x02\x82\x02\x82\x02\x82", 8);
}

TEST(the_configuration_is_read_back)
{
	struct dstrace_ioc_attach request = pt_request(0, 8192 * KIB, 1);
	struct dstrace_ioc_status status;
	struct tracer tracer;

	request.pt_options = DSTRACE_PT_TSC | DSTRACE_PT_PSB_PERIOD(2);
	request.range_count = 1;
	request.ranges[0] = (struct dstrace_ioc_range){ .start = (uintptr_t)rungs, .size = RUNGS };
	tracer = new_tracer(request);
	trace_climb(&tracer, 0, 10);

	status = status_of(&tracer);
	EXPECT_EQ(0, status.flags);
	EXPECT_EQ(1, status.chunk_order);
	EXPECT_EQ(1024, status.chunk_count);
	EXPECT_EQ(3, status.table_count);
	EXPECT_EQ(RTIT_CTL_USER_TOPA_BRANCHES | request.pt_options | 1ULL << 32, status.control);
	EXPECT_EQ((uintptr_t)rungs, status.ranges[0].start);
	EXPECT_EQ(tracer.control->data.head, status.captured);
}

TEST(an_unread_buffer_stops_exactly_full)
{
	struct tracer tracer = new_tracer(pt_request(0, SIZE, 2));
	const struct dstrace_log_reason *gap;

	trace_climb(&tracer, 0, STEPS_TO_FILL(SIZE));
	EXPECT_EQ(SIZE, status_of(&tracer).captured);
	EXPECT_EQ(DSTRACE_STATUS_STOPPED, status_of(&tracer).flags);
	EXPECT_TRUE(is_psb(tracer.data));
	gap = expect_log(&tracer, DSTRACE_LOG_GAP);
	EXPECT_EQ(DSTRACE_GAP_RING_FULL, gap->reason);
	EXPECT_EQ(SIZE, gap->header.position);

	tracer.control->data.tail = SIZE;
	trace_climb(&tracer, 0, 100);
	EXPECT_GT(tracer.control->data.head, SIZE + 200);
	EXPECT_TRUE(is_psb(tracer.data));
}

TEST(a_circular_buffer_counts_its_laps)
{
	struct tracer roomy = new_tracer(pt_request(0, 32 * SIZE, 0)), small;
	uint64_t all, counted;

	trace_climb(&roomy, 0, 3 * STEPS_TO_FILL(SIZE));
	all = status_of(&roomy).captured;
	command(&roomy, DSTRACE_IOC_END);
	small = new_tracer(pt_request(DSTRACE_F_OVERWRITE_DATA, SIZE, 0));
	trace_climb(&small, 0, 3 * STEPS_TO_FILL(SIZE));
	counted = status_of(&small).captured;

	/* Interrupts make the two differ, but by far less than a lap. */
	EXPECT_GT(all, 3 * SIZE);
	EXPECT_LT(llabs((long long)(counted - all)), SIZE / 2);
	EXPECT_EQ(DSTRACE_STATUS_WRAPPED, status_of(&small).flags);
	EXPECT_EQ(counted - SIZE, small.control->data.tail);
	EXPECT_EQ(NULL, take_log(&small, DSTRACE_LOG_GAP));
}

TEST(settings_of_one_unit_are_refused_by_another)
{
	struct dstrace_ioc_attach request = pt_request(0, SIZE, DSTRACE_MAX_CHUNK_ORDER + 1);
	int device = open_device();

	EXPECT_EQ(-EINVAL, try_attach(device, request));
	EXPECT_EQ(-EINVAL, try_attach(device, pt_request(0, DSTRACE_MIN_RING_SIZE, 0)));
	request = pt_request(0, SIZE, 0);
	request.pt_options = DSTRACE_PT_TSC;
	request.unit = DSTRACE_UNIT_BTS;
	EXPECT_EQ(-EINVAL, try_attach(device, request));
}

TEST(each_reserved_option_is_refused)
{
	const uint64_t options = DSTRACE_PT_CYC | DSTRACE_PT_FUP_ON_PTW | DSTRACE_PT_MTC |
				 DSTRACE_PT_TSC | DSTRACE_PT_NORETCOMP | DSTRACE_PT_PTW |
				 DSTRACE_PT_MTC_PERIOD(15) | DSTRACE_PT_CYC_THRESH(15) |
				 DSTRACE_PT_PSB_PERIOD(15);
	struct dstrace_ioc_attach request = pt_request(0, SIZE, 0);
	int device = open_device();

	for_each_bit(bit, ~options) {
		request.pt_options = bit;
		EXPECT_EQ(-EINVAL, try_attach(device, request));
	}
}

static void *map_code(void *file)
{
	move_to(1);
	return mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, *(int *)file, 0);
}

TEST(a_range_is_placed_when_an_untraced_thread_maps_its_file)
{
	struct dstrace_ioc_attach request = pt_request(0, SIZE, 0);
	int file = open(beside_me("../loops"), O_RDONLY);
	struct tracer tracer;
	pthread_t thread;
	void *code;

	request.range_count = 1;
	request.ranges[0] = (struct dstrace_ioc_range){ 16, 1, DSTRACE_RANGE_IN_FILE, file };
	tracer = new_tracer(request);
	MUST(!pthread_create(&thread, NULL, map_code, &file) && !pthread_join(thread, &code));
	EXPECT_EQ((uintptr_t)code + 16, status_of(&tracer).ranges[0].start);
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

TEST_HARNESS_MAIN
