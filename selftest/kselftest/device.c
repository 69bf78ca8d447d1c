// SPDX-License-Identifier: GPL-2.0
/* The form of /dev/dstrace: its structs, refusals and mappings. */
#include <cpuid.h>

#include "harness.h"
#include <stddef.h>

#include "reader.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

#define SMALL DSTRACE_MIN_RING_SIZE

/* This file is built for both word sizes. */
_Static_assert(sizeof(struct dstrace_ioc_info) == 376, "ABI");
_Static_assert(sizeof(struct dstrace_ioc_selftest) == 32, "ABI");
_Static_assert(sizeof(struct dstrace_ioc_attach) == 192, "ABI");
_Static_assert(sizeof(struct dstrace_ioc_status) == 152, "ABI");
_Static_assert(sizeof(struct dstrace_ioc_code) == 56, "ABI");
_Static_assert(sizeof(struct dstrace_ioc_triggers) == 224, "ABI");
_Static_assert(sizeof(struct dstrace_ioc_next) == 224, "ABI");
_Static_assert(sizeof(struct dstrace_control_page) == 320, "ABI");
_Static_assert(sizeof(struct dstrace_log_header) == 32, "ABI");
_Static_assert(sizeof(struct dstrace_log_map) == 80, "ABI");
_Static_assert(sizeof(struct dstrace_log_stack) == 48, "ABI");
_Static_assert(sizeof(struct dstrace_log_moment) == 304, "ABI");
_Static_assert(sizeof(struct dstrace_ioc_look) == 320, "ABI");

TEST(info_describes_this_cpu)
{
	struct dstrace_ioc_info info = { .size = sizeof(info), .unit = DSTRACE_UNIT_BTS };
	unsigned int signature, ebx, ecx, edx;
	int device = open_device();

	__cpuid(1, signature, ebx, ecx, edx);
	ASSERT_EQ(0, ioctl(device, DSTRACE_IOC_INFO, &info));
	EXPECT_EQ(DSTRACE_STATE_READY, info.state);
	EXPECT_EQ(6, info.family);
	EXPECT_EQ((signature >> 12 & 0xf0) | (signature >> 4 & 0xf), info.model);
	EXPECT_EQ(signature & 0xf, info.stepping);
	EXPECT_EQ(24, info.record_size);
	EXPECT_STRNE("", info.generation);
	EXPECT_STREQ("", info.reason);

	info.unit = 1000;
	EXPECT_EQ(-EINVAL, RESULT(ioctl(device, DSTRACE_IOC_INFO, &info)));
	EXPECT_EQ(-ENOTTY, RESULT(ioctl(device, _IO(DSTRACE_IOC_MAGIC, 200), 0)));
}

TEST(structs_are_size_tagged)
{
	static const struct {
		unsigned long command;
		uint32_t size;
		long result;
	} calls[] = {
		{ DSTRACE_IOC_INFO, sizeof(struct dstrace_ioc_info), 0 },
		{ DSTRACE_IOC_NEXT, sizeof(struct dstrace_ioc_next), 0 },
		{ DSTRACE_IOC_ATTACH, sizeof(struct dstrace_ioc_attach), 0 },
		{ DSTRACE_IOC_CODE, sizeof(struct dstrace_ioc_code), 0 },
		{ DSTRACE_IOC_TRIGGERS, sizeof(struct dstrace_ioc_triggers), 0 },
		/* Of no tracer. */
		{ DSTRACE_IOC_STATUS, sizeof(struct dstrace_ioc_status), -ENOENT },
		{ DSTRACE_IOC_LOOK, sizeof(struct dstrace_ioc_look), -ENOENT },
		/* With no room for its text. */
		{ DSTRACE_IOC_SELFTEST, sizeof(struct dstrace_ioc_selftest), -ERANGE },
	};
	int device = open_device();

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		unsigned long call = calls[i].command;
		uint32_t known = calls[i].size;
		union {
			uint32_t size;
			struct dstrace_ioc_attach attach;
			char bytes[2 * PAGE];
		} argument;

		memset(&argument, 0, sizeof(argument));
		if (call == DSTRACE_IOC_ATTACH)
			argument.attach = plain_request(0, SMALL);
		EXPECT_EQ(-EFAULT, RESULT(ioctl(device, call, BAD_POINTER)));
		argument.size = 0;
		EXPECT_EQ(-EINVAL, RESULT(ioctl(device, call, &argument)));
		argument.size = known - 1;
		if (call == DSTRACE_IOC_CODE)
			argument.size = offsetof(struct dstrace_ioc_code, kind) - 1;
		EXPECT_EQ(-EINVAL, RESULT(ioctl(device, call, &argument)));
		argument.size = PAGE + 1;
		EXPECT_EQ(-E2BIG, RESULT(ioctl(device, call, &argument)));

		argument.size = known + 64;
		argument.bytes[known + 63] = 1;
		EXPECT_EQ(-E2BIG, RESULT(ioctl(device, call, &argument)));
		argument.bytes[known + 63] = 0;
		argument.bytes[known + 64] = 1;
		EXPECT_EQ(calls[i].result, RESULT(ioctl(device, call, &argument)));
		EXPECT_EQ(known + 64, argument.size);
		EXPECT_EQ(1, argument.bytes[known + 64]);
	}
}

#define EXPECT_REFUSED(error, words, ...)                                \
	do {                                                             \
		struct dstrace_ioc_attach r = plain_request(0, SMALL);   \
		char why[DSTRACE_TEXT_SIZE] = "";                        \
		r.refusal = (uintptr_t)why;                              \
		(void)(__VA_ARGS__);                                     \
		EXPECT_EQ(-(error), try_attach(device, r));              \
		EXPECT_TRUE(strstr(why, words)) TH_LOG("said: %s", why); \
	} while (0)

TEST(each_invalid_attach_is_refused_in_words)
{
	int device = open_device();

	EXPECT_REFUSED(EINVAL, "unit", r.unit = 1000);
	EXPECT_REFUSED(EINVAL, "flags", r.flags |= 1U << 31);
	EXPECT_REFUSED(EINVAL, "user branches", r.flags = 0);
	EXPECT_REFUSED(EINVAL, "either", r.cpu = 0);
	EXPECT_REFUSED(EINVAL, "either", r.tid = -1);
	EXPECT_REFUSED(EINVAL, "either", r.tid = -2, r.cpu = 0);
	EXPECT_REFUSED(EINVAL, "a CPU cannot", r.tid = -1, r.cpu = 0, r.signal = SIGUSR1);
	EXPECT_REFUSED(EINVAL, "a CPU cannot", r.tid = -1, r.cpu = 0, r.flags |= DSTRACE_F_FOLLOW);
	EXPECT_REFUSED(EINVAL, "FOLLOW", r.flags |= DSTRACE_F_FOLLOW | DSTRACE_F_WHILE_PTRACED);
	EXPECT_REFUSED(EINVAL, "no such signal", r.signal = 65);
	EXPECT_REFUSED(EINVAL, "excludes", r.signal = SIGUSR1, r.flags |= DSTRACE_F_LOSSLESS);
	EXPECT_REFUSED(EINVAL, "watermark", r.watermark = SMALL + 1);
	EXPECT_REFUSED(EINVAL, "min_data_size", r.min_data_size = 2 * SMALL);
	EXPECT_REFUSED(EINVAL, "min_data_size is", r.min_data_size = PAGE);
	EXPECT_REFUSED(EINVAL, "period", r.period_us = DSTRACE_MIN_PERIOD_US - 1);
	EXPECT_REFUSED(EINVAL, "data_size is", r.data_size = PAGE);
	EXPECT_REFUSED(EINVAL, "data_size is", r.data_size = SMALL + 24);
	EXPECT_REFUSED(EINVAL, "data_size is", r.data_size = DSTRACE_MAX_RING_SIZE + PAGE);
	EXPECT_REFUSED(EINVAL, "log_size is", r.log_size = 0);
	EXPECT_REFUSED(ESRCH, "no task", r.tid = INT_MAX);
	EXPECT_REFUSED(ENODEV, "no CPU", r.unit = DSTRACE_UNIT_NONE, r.tid = -1, r.cpu = INT_MAX);
	EXPECT_REFUSED(EINVAL, "needs a task", r.flags |= DSTRACE_F_MOMENTS, r.tid = -1, r.cpu = 0);
	EXPECT_REFUSED(EINVAL, "whole log", r.flags |= DSTRACE_F_MOMENTS | DSTRACE_F_OVERWRITE_LOG);
	EXPECT_REFUSED(EADDRINUSE, "CPU-wide", r.tid = -1, r.cpu = 0);
	EXPECT_EQ(0, announcement(device).id);

	ASSERT_LT(0, try_attach(device, plain_request(0, SMALL)));
	EXPECT_REFUSED(EEXIST, "already", r.tid = gettid());
	device = open_device();
	EXPECT_REFUSED(EADDRINUSE, "another tracer", r.tid = 0);
}

static long look(int device, uint32_t id, enum dstrace_look_step step, uint32_t reserved)
{
	struct dstrace_ioc_look request = { sizeof(request), id, step, .reserved = reserved };

	return RESULT(ioctl(device, DSTRACE_IOC_LOOK, &request));
}

/* The caller is on a CPU, and answers on its way back from the kernel. */
TEST(each_step_of_a_look_needs_its_state)
{
	int device = open_device();
	long id = try_attach(device, plain_request(0, SMALL));

	EXPECT_EQ(-EINVAL, look(device, id, DSTRACE_LOOK_ASK, 0));
	ASSERT_EQ(0, ioctl(device, DSTRACE_IOC_RELEASE, id));
	id = try_attach(device, plain_request(DSTRACE_F_MOMENTS, SMALL));
	EXPECT_EQ(-EINVAL, look(device, id, DSTRACE_LOOK_WITHDRAW + 1, 0));
	EXPECT_EQ(-EINVAL, look(device, id, DSTRACE_LOOK_ASK, 1));
	EXPECT_EQ(-EAGAIN, look(device, id, DSTRACE_LOOK_PEEK, 0));
	EXPECT_EQ(0, look(device, id, DSTRACE_LOOK_ASK, 0));
	EXPECT_EQ(-EAGAIN, look(device, id, DSTRACE_LOOK_WITHDRAW, 0));
	ASSERT_EQ(0, ioctl(device, DSTRACE_IOC_END, id));
	EXPECT_EQ(-EAGAIN, look(device, id, DSTRACE_LOOK_ASK, 0));
}

#define RANGE(...) (r.range_count = 1, r.ranges[0] = (struct dstrace_ioc_range){ __VA_ARGS__ })

/* Whatever is refused today can get a meaning later. */
TEST(each_reserved_bit_is_refused)
{
	int device = open_device();

	for_each_bit(bit, UINT32_MAX & -2 * DSTRACE_F_MOMENTS)
		EXPECT_REFUSED(EINVAL, "flags", r.flags |= bit);
	for_each_bit(bit, UINT32_MAX & -2 * DSTRACE_RANGE_IN_FILE)
		EXPECT_REFUSED(EINVAL, "unknown flag", RANGE(PAGE, 1, DSTRACE_RANGE_STOP | bit, 0));
	for_each_bit(bit, UINT32_MAX) {
		struct dstrace_ioc_selftest selftest = { sizeof(selftest), .reserved = bit };
		struct dstrace_ioc_code code = { sizeof(code), .reserved = bit };

		EXPECT_EQ(-EINVAL, RESULT(ioctl(device, DSTRACE_IOC_SELFTEST, &selftest)));
		EXPECT_EQ(-EINVAL, RESULT(ioctl(device, DSTRACE_IOC_CODE, &code)));
		EXPECT_REFUSED(EINVAL, "fd", RANGE(PAGE, 1, DSTRACE_RANGE_STOP, bit));
		EXPECT_REFUSED(EINVAL, "for PT", r.chunk_order = bit);
		EXPECT_REFUSED(EINVAL, "for PT", r.only_tid = bit);
		EXPECT_REFUSED(EINVAL, "for PEBS", r.min_latency = bit);
	}
	for_each_bit(bit, UINT64_MAX) {
		EXPECT_REFUSED(EINVAL, "for PT", r.pt_options = bit);
		EXPECT_REFUSED(EINVAL, "for PEBS", r.event = bit);
		EXPECT_REFUSED(EINVAL, "for PEBS", r.sample_period = bit);
	}
	for (size_t i = 0; i < DSTRACE_MAX_RANGES * sizeof(struct dstrace_ioc_range); i++)
		EXPECT_REFUSED(EINVAL, "beyond range_count", ((char *)r.ranges)[i] = 1);
}

TEST(each_invalid_size_and_range_is_refused)
{
	const uint32_t stop = DSTRACE_RANGE_STOP, in_file = stop | DSTRACE_RANGE_IN_FILE;
	int device = open_device();

	for_each_bit(bit, PAGE - 1) {
		EXPECT_REFUSED(EINVAL, "data_size is", r.data_size = 2 * SMALL + bit);
		EXPECT_REFUSED(EINVAL, "log_size is", r.log_size = SMALL + bit);
		EXPECT_REFUSED(EINVAL, "min_data_size is", r.data_size = 2 * SMALL,
			       r.min_data_size = SMALL + bit);
	}
	EXPECT_REFUSED(EINVAL, "data_size is", r.data_size = -PAGE);
	EXPECT_REFUSED(EINVAL, "log_size is", r.log_size = DSTRACE_MAX_RING_SIZE + PAGE);

	EXPECT_REFUSED(EINVAL, "at most 4", r.range_count = DSTRACE_MAX_RANGES + 1);
	EXPECT_REFUSED(EINVAL, "no range", RANGE(PAGE, 0, stop, 0));
	EXPECT_REFUSED(EINVAL, "no range", RANGE(0, PAGE, stop, 0));
	EXPECT_REFUSED(EINVAL, "no range", RANGE(PAGE, -1ULL, stop, 0));
	EXPECT_REFUSED(EINVAL, "no range", RANGE(1ULL << 62, 1, stop, 0));
	EXPECT_REFUSED(EINVAL, "no range", RANGE(PAGE, 1ULL << 62, stop, 0));
	EXPECT_REFUSED(EINVAL, "kernel trace", RANGE(-1ULL * PAGE, 1, stop, 0));
	EXPECT_REFUSED(EINVAL, "kernel trace", RANGE(PAGE, -2ULL * PAGE, stop, 0));
	EXPECT_REFUSED(EBADF, "not open", RANGE(0, 1, in_file, -1));
}

/* The start gets @count places, all the same. */
static long set_start(int device, uint32_t count, struct dstrace_ioc_place place)
{
	struct dstrace_ioc_triggers request = { sizeof(request), count, .counts = { 1 } };

	for (size_t i = 0; i < 2UL * DSTRACE_MAX_PLACES; i++)
		request.places[i] = place;
	return RESULT(ioctl(device, DSTRACE_IOC_TRIGGERS, &request));
}

#define PLACE(...) ((struct dstrace_ioc_place){ __VA_ARGS__ })

TEST(each_invalid_trigger_is_refused)
{
	int device = open_device();

	EXPECT_EQ(-EINVAL, set_start(device, DSTRACE_MAX_PLACES + 1, PLACE(PAGE, 0, -1)));
	EXPECT_EQ(-EINVAL, set_start(device, UINT32_MAX, PLACE(PAGE, 0, -1)));
	EXPECT_EQ(-EINVAL, set_start(device, 1, PLACE(0, 0, -1)));
	EXPECT_EQ(-EINVAL, set_start(device, 1, PLACE(-1ULL * PAGE, 0, -1)));
	EXPECT_EQ(-EINVAL, set_start(device, 1, PLACE(PAGE, 1, -1)));
	EXPECT_EQ(-EINVAL, set_start(device, 1, PLACE(PAGE, DSTRACE_MAX_TRIGGERS, -1)));
	EXPECT_EQ(-EBADF, set_start(device, 1, PLACE(PAGE, 0, -2)));
	EXPECT_EQ(0, set_start(device, DSTRACE_MAX_PLACES, PLACE(PAGE, 0, -1)));
	EXPECT_EQ(-EBUSY, set_start(device, 1, PLACE(PAGE, 0, -1)));
}

/* Each costs the task's every switch something, ended or not. */
TEST(a_target_has_only_so_many_tracers)
{
	struct dstrace_ioc_attach request = plain_request(0, SMALL);
	int device = open_device();

	request.unit = DSTRACE_UNIT_NONE;
	for (int i = 0; i < DSTRACE_MAX_TRACERS_OF_TARGET; i++) {
		ASSERT_LT(0, try_attach(device, request));
		MUST(!ioctl(device, DSTRACE_IOC_END, DSTRACE_ALL));
	}
	EXPECT_REFUSED(ENOSPC, "release", r.tid = 0);
	MUST(!ioctl(device, DSTRACE_IOC_RELEASE, announcement(device).id));
	EXPECT_LT(0, try_attach(device, request));
}

TEST(a_tracer_is_announced_once)
{
	int device = open_device();
	struct dstrace_ioc_next next;
	long id;

	EXPECT_FALSE(readable(device, 0));
	id = try_attach(device, plain_request(0, 3 * PAGE));
	EXPECT_TRUE(readable(device, 0));
	EXPECT_EQ(-EFAULT, RESULT(ioctl(device, DSTRACE_IOC_NEXT, BAD_POINTER)));

	next = announcement(device);
	EXPECT_EQ(id, (long)next.id);
	EXPECT_EQ(DSTRACE_UNIT_BTS, next.unit);
	EXPECT_EQ(gettid(), next.tid);
	EXPECT_EQ(-1, next.cpu);
	EXPECT_EQ(3 * PAGE, next.data_size);
	EXPECT_EQ(SMALL, next.log_size);
	EXPECT_EQ(0, announcement(device).id);
	EXPECT_FALSE(readable(device, 0));
}

TEST(mappings_have_fixed_sizes_and_rings_are_read_only)
{
	struct tracer tracer = new_tracer(plain_request(0, SMALL));
	int device = tracer.device, id = tracer.about.id;

	EXPECT_EQ(sizeof(struct dstrace_control_page), tracer.control->size);
	EXPECT_EQ(-EINVAL,
		  RESULT(map_region(device, id, DSTRACE_REGION_CONTROL, SMALL, PROT_READ)));
	EXPECT_EQ(-EINVAL, RESULT(map_region(device, id, 3, SMALL, PROT_READ)));
	EXPECT_EQ(-ENOENT,
		  RESULT(map_region(device, id + 1, DSTRACE_REGION_DATA, SMALL, PROT_READ)));
	EXPECT_EQ(-ENOENT, RESULT(map_region(open_device(), id, 0, PAGE, PROT_READ)));

	for (int region = DSTRACE_REGION_DATA; region <= DSTRACE_REGION_LOG; region++) {
		void *once = map_region(device, id, region, SMALL, PROT_READ);

		ASSERT_NE(MAP_FAILED, once);
		EXPECT_EQ(-EACCES, RESULT(mprotect(once, SMALL, PROT_READ | PROT_WRITE)));
		EXPECT_EQ(-EFAULT, RESULT(mremap(once, SMALL, 4 * SMALL, MREMAP_MAYMOVE)));
		EXPECT_EQ(-EPERM, RESULT(map_region(device, id, region, SMALL, PROT_WRITE)));
		EXPECT_EQ(-EINVAL, RESULT(map_region(device, id, region, PAGE, PROT_READ)));
		EXPECT_EQ(-EINVAL, RESULT(map_region(device, id, region, 3 * SMALL, PROT_READ)));
		EXPECT_EQ(-EINVAL, RESULT(mmap(NULL, SMALL, PROT_READ, MAP_PRIVATE, device,
					       DSTRACE_MMAP_OFFSET(id, region))));
	}

	trace_climb(&tracer, 0, 50);
	EXPECT_STEPS(unread_steps(&tracer), 0, 50);
	EXPECT_EQ(0, memcmp(tracer.data, tracer.data + SMALL, SMALL));

	if (!fork())
		_exit(RESULT(msync((void *)tracer.data, PAGE, MS_ASYNC)) != -ENOMEM);
	MUST(wait(&id) > 0);
	EXPECT_EQ(0, id) TH_LOG("a child inherited the ring");
}

TEST(an_end_is_final_and_a_release_forgets_the_id)
{
	struct tracer tracer = new_tracer(plain_request(0, SMALL));

	trace_climb(&tracer, 0, 10);
	EXPECT_EQ(0, tracer.control->ended);
	command(&tracer, DSTRACE_IOC_END);
	EXPECT_EQ(1, tracer.control->ended);
	EXPECT_TRUE(readable(tracer.device, -1));
	trace_climb(&tracer, 10, 10);
	EXPECT_EQ(DSTRACE_END_REQUESTED, end_reason(&tracer));
	EXPECT_EQ(tracer.control->log.head, tracer.control->log.tail);

	command(&tracer, DSTRACE_IOC_RELEASE);
	EXPECT_FALSE(readable(tracer.device, 0));
	for (unsigned long call = DSTRACE_IOC_START; call <= DSTRACE_IOC_RELEASE; call++) {
		EXPECT_EQ(-ENOENT, RESULT(ioctl(tracer.device, call, tracer.about.id)));
		EXPECT_EQ(0, ioctl(tracer.device, call, DSTRACE_ALL));
	}
	EXPECT_STEPS(unread_steps(&tracer), 0, 10);
	EXPECT_LT((long)tracer.about.id, try_attach(tracer.device, plain_request(0, SMALL)));
}

TEST(a_mapping_keeps_a_closed_descriptor_alive)
{
	struct tracer tracer = new_tracer(plain_request(DSTRACE_F_OVERWRITE_DATA, SMALL));
	int other = open_device();

	command(&tracer, DSTRACE_IOC_START);
	close(tracer.device);
	/* More than the hardware's buffer holds. */
	climb(0, 2000);
	EXPECT_LT(SMALL, tracer.control->data.head);

	munmap((void *)tracer.control, PAGE);
	munmap((void *)tracer.log, 2 * SMALL);
	munmap((void *)(tracer.data + PAGE), PAGE);
	EXPECT_EQ(-EADDRINUSE, try_attach(other, plain_request(0, SMALL)));
	munmap((void *)tracer.data, 2 * SMALL);
	EXPECT_LT(0, try_attach(other, plain_request(0, SMALL)));
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

int main(int argc, char **argv)
{
	return run_tests(argc, argv);
}
