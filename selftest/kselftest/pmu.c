// SPDX-License-Identifier: GPL-2.0
/* The perf PMU, through perf_event_open() itself. */
#include <sys/mman.h>
#include <sys/syscall.h>

#include <linux/perf_event.h>

#include "harness.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

#define RECORD	  sizeof(struct dstrace_bts_record)
#define DATA_SIZE (64 * KIB)
#define NO_TIMER  65535

struct event {
	int fd;
	volatile struct perf_event_mmap_page *page;
	const char *aux;
	size_t size;
};

/* What has been read. A break is a rung that does not follow the one before. */
struct tally {
	unsigned int steps, breaks, kernel_addresses;
	int last;
};

static int read_number(const char *path)
{
	char text[16] = "";
	int fd = open(path, O_RDONLY);

	if (fd < 0)
		return -1;
	MUST(read(fd, text, sizeof(text) - 1) > 0);
	close(fd);
	return (int)strtol(text, NULL, 10);
}

static struct perf_event_attr plain_attr(void)
{
	int type = read_number("/sys/bus/event_source/devices/dstrace_bts/type");

	if (type < 0)
		type = read_number("/sys/bus/event_source/devices/intel_bts/type");
	MUST(type >= 0);
	return (struct perf_event_attr){ .size = sizeof(struct perf_event_attr),
					 .type = type,
					 .config = NO_TIMER,
					 .disabled = 1,
					 .exclude_kernel = 1 };
}

static long try_open(struct perf_event_attr attr, pid_t task, int cpu)
{
	return RESULT(syscall(SYS_perf_event_open, &attr, task, cpu, -1, 0));
}

/* An area that the reader cannot write is a snapshot's. */
static struct event map_event(long fd, size_t size, int protection)
{
	struct event event = { .fd = (int)fd, .size = size };

	MUST(fd >= 0);
	event.page = mmap(NULL, PAGE + DATA_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, event.fd, 0);
	MUST(event.page != MAP_FAILED);
	event.page->aux_offset = PAGE + DATA_SIZE;
	event.page->aux_size = size;
	event.aux = mmap(NULL, size, protection, MAP_SHARED, event.fd, PAGE + DATA_SIZE);
	MUST(event.aux != MAP_FAILED);
	return event;
}

static struct event new_stream(struct perf_event_attr attr, size_t size)
{
	return map_event(try_open(attr, 0, -1), size, PROT_READ | PROT_WRITE);
}

static void traced_climb(const struct event *event, unsigned int first, unsigned int steps)
{
	MUST(!ioctl(event->fd, PERF_EVENT_IOC_ENABLE, 0));
	climb(first, steps);
	MUST(!ioctl(event->fd, PERF_EVENT_IOC_DISABLE, 0));
}

static struct tally tally_between(const struct event *event, uint64_t position, uint64_t end)
{
	struct tally tally = { 0 };

	while (position < end) {
		size_t left = event->size - position % event->size;
		const struct dstrace_bts_record *record =
			(const void *)(event->aux + position % event->size);
		int rung;

		position += left < RECORD ? left : RECORD;
		if (left < RECORD)
			continue;
		tally.kernel_addresses += (int64_t)(record->from | record->to) < 0;
		rung = rung_called(record->from, record->to);
		if (rung < 0)
			continue;
		tally.breaks += tally.steps++ && rung != (tally.last + 1) % RUNGS;
		tally.last = rung;
	}
	return tally;
}

static struct tally take(const struct event *event)
{
	uint64_t head = event->page->aux_head;
	struct tally tally = tally_between(event, event->page->aux_tail, head);

	event->page->aux_tail = head;
	return tally;
}

/* The data ring never wraps in these tests. */
static unsigned int count_truncations(const struct event *event)
{
	const char *data = (const char *)event->page + PAGE;
	unsigned int count = 0;

	MUST(event->page->data_head < DATA_SIZE - PAGE);
	for (uint64_t position = 0; position < event->page->data_head;) {
		const struct {
			struct perf_event_header header;
			uint64_t offset, size, flags;
		} *record = (const void *)(data + position);

		count += record->header.type == PERF_RECORD_AUX &&
			 (record->flags & PERF_AUX_FLAG_TRUNCATED);
		position += record->header.size;
	}
	return count;
}

TEST(a_stream_is_whole_across_the_end_of_its_area)
{
	/* The two sizes leave 8 and 16 bytes over. */
	for (size_t size = 32 * KIB; size <= 64 * KIB; size *= 2) {
		struct event event = new_stream(plain_attr(), size);

		for (unsigned int round = 0; round < 20; round++) {
			struct tally tally;

			traced_climb(&event, round, 200);
			tally = take(&event);
			EXPECT_EQ(200, tally.steps);
			EXPECT_EQ(0, tally.breaks + tally.kernel_addresses);
		}
		EXPECT_GT(event.page->aux_head, 3 * size);
		EXPECT_EQ(0, count_truncations(&event));
		MUST(!munmap((void *)event.aux, size) &&
		     !munmap((void *)event.page, PAGE + DATA_SIZE) && !close(event.fd));
	}
}

/* perf disables a truncated event on any CPU but the first. */
TEST(a_full_area_is_flagged_once_and_the_trace_goes_on)
{
	struct event event = new_stream(plain_attr(), 32 * KIB);

	for (int cpu = 0; cpu < 2; cpu++) {
		struct tally tally;

		move_to(cpu);
		MUST(!ioctl(event.fd, PERF_EVENT_IOC_ENABLE, 0));
		climb(0, 3000);
		switch_out();
		event.page->aux_tail = event.page->aux_head;
		climb(0, 100);
		MUST(!ioctl(event.fd, PERF_EVENT_IOC_DISABLE, 0));
		tally = take(&event);
		EXPECT_EQ(100, tally.steps);
		EXPECT_EQ(0, tally.breaks);
		EXPECT_EQ(cpu + 1, count_truncations(&event));
	}
}

TEST(a_snapshot_has_the_last_branches)
{
	struct event event = map_event(try_open(plain_attr(), 0, -1), 16 * KIB, PROT_READ);
	struct tally tally;

	traced_climb(&event, 0, 5000);
	ASSERT_LT(event.page->aux_head, event.size);
	tally = tally_between(&event, event.page->aux_head, event.page->aux_head + event.size);
	EXPECT_GT(tally.steps, 150);
	EXPECT_EQ(0, tally.breaks);
	EXPECT_EQ(4999 % RUNGS, tally.last);
	EXPECT_EQ(0, count_truncations(&event));
}

/* Takes a while, with too few branches to reach a threshold. */
static void dawdle(void)
{
	static char memory[4 * KIB * KIB];

	MUST(read(open("/dev/zero", O_RDONLY), memory, sizeof(memory)) > 0);
}

/* A real-time task is not switched out, which would drain it too. */
TEST(the_timer_publishes_a_slow_trace)
{
	struct perf_event_attr attr = plain_attr();
	struct event event;

	attr.config = 1;
	event = new_stream(attr, 1024 * KIB);
	dawdle();
	MUST(!sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
	MUST(!ioctl(event.fd, PERF_EVENT_IOC_ENABLE, 0));
	for (int i = 0; i < 50 && !event.page->aux_head; i++)
		dawdle();
	EXPECT_GT(event.page->aux_head, 0);
}

TEST(an_enabled_event_starts_once_it_is_mapped)
{
	struct perf_event_attr attr = plain_attr();
	struct event event;

	attr.disabled = 0;
	event = new_stream(attr, 64 * KIB);
	traced_climb(&event, 0, 100);
	EXPECT_EQ(100, take(&event).steps);
}

TEST(a_running_event_survives_the_loss_of_its_area)
{
	struct event event = new_stream(plain_attr(), 64 * KIB);
	uint64_t head;

	MUST(!ioctl(event.fd, PERF_EVENT_IOC_ENABLE, 0));
	climb(0, 100);
	MUST(!munmap((void *)event.aux, event.size));
	head = event.page->aux_head;
	climb(0, 3000);
	switch_out();
	EXPECT_EQ(head, event.page->aux_head);

	event.page->aux_tail = head;
	event.aux = mmap(NULL, event.size, PROT_READ | PROT_WRITE, MAP_SHARED, event.fd,
			 PAGE + DATA_SIZE);
	ASSERT_NE(MAP_FAILED, event.aux);
	traced_climb(&event, 0, 100);
	EXPECT_EQ(100, take(&event).steps);
}

TEST(a_cpu_and_its_kernel)
{
	struct perf_event_attr attr = plain_attr();
	struct event event;
	struct tally tally;

	attr.exclude_kernel = 0;
	move_to(1);
	event = map_event(try_open(attr, -1, 1), 32 * KIB * KIB, PROT_READ | PROT_WRITE);
	traced_climb(&event, 0, 2000);
	tally = take(&event);
	/* The kernel's return to a rung is a branch to it too. */
	EXPECT_GE(tally.steps, 2000);
	EXPECT_EQ(tally.steps - 2000, tally.breaks);
	EXPECT_GT(tally.kernel_addresses, 0);
}

TEST(a_task_can_have_an_event_on_each_cpu)
{
	struct event events[2];

	for (int cpu = 0; cpu < 2; cpu++) {
		events[cpu] =
			map_event(try_open(plain_attr(), 0, cpu), 64 * KIB, PROT_READ | PROT_WRITE);
		MUST(!ioctl(events[cpu].fd, PERF_EVENT_IOC_ENABLE, 0));
	}
	for (int cpu = 0; cpu < 2; cpu++) {
		move_to(cpu);
		climb(0, 100 + cpu);
	}
	MUST(!prctl(PR_TASK_PERF_EVENTS_DISABLE));
	EXPECT_EQ(100, take(&events[0]).steps);
	EXPECT_EQ(101, take(&events[1]).steps);
}

TEST(refusals)
{
	struct perf_event_attr attr = plain_attr();
	int device = open_device();
	long fd;

	attr.config = 1 << 16;
	EXPECT_EQ(-EINVAL, try_open(attr, 0, -1));
	attr = plain_attr();
	attr.inherit = 1;
	EXPECT_EQ(-EINVAL, try_open(attr, 0, 0));

	fd = try_open(plain_attr(), 0, -1);
	ASSERT_GE(fd, 0);
	EXPECT_EQ(-EBUSY, try_open(plain_attr(), 0, -1));
	EXPECT_EQ(-EBUSY, try_open(plain_attr(), -1, 0));
	EXPECT_EQ(-EADDRINUSE, try_attach(device, plain_request(0, DSTRACE_MIN_RING_SIZE)));
	close((int)fd);
	EXPECT_GT(try_attach(device, plain_request(0, DSTRACE_MIN_RING_SIZE)), 0);
	EXPECT_EQ(-EBUSY, try_open(plain_attr(), 0, -1));
}

static void set_paranoia(int level)
{
	int fd = open("/proc/sys/kernel/perf_event_paranoid", O_WRONLY);

	MUST(fd >= 0 && dprintf(fd, "%d\n", level) > 0 && !close(fd));
}

static long open_as_ordinary(struct perf_event_attr attr, int paranoia, bool kernel, pid_t task,
			     int cpu)
{
	int before = read_number("/proc/sys/kernel/perf_event_paranoid"), status;
	pid_t child;

	set_paranoia(paranoia);
	child = fork();
	MUST(child >= 0);
	if (!child) {
		long fd;

		become_ordinary(0);
		attr.exclude_kernel = !kernel;
		fd = try_open(attr, task, cpu);
		_exit(fd < 0 ? (int)-fd : 0);
	}
	status = wait_for(child);
	set_paranoia(before);
	return WIFEXITED(status) ? -WEXITSTATUS(status) : -EINTR;
}

TEST(permission_is_that_of_perf)
{
	struct perf_event_attr stock = { .type = PERF_TYPE_SOFTWARE, .size = sizeof(stock) };
	struct perf_event_attr ours = plain_attr();

	EXPECT_EQ(0, open_as_ordinary(ours, 2, false, 0, -1));
	/* Only with Debian's patch does 3 deny more than 2. */
	EXPECT_EQ(open_as_ordinary(stock, 3, false, 0, -1),
		  open_as_ordinary(ours, 3, false, 0, -1));
	EXPECT_EQ(-EACCES, open_as_ordinary(ours, 2, true, 0, -1));
	EXPECT_EQ(-EACCES, open_as_ordinary(ours, 2, false, getpid(), -1));
	EXPECT_EQ(-EACCES, open_as_ordinary(ours, 2, false, -1, 0));
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

/* No tracer is kept meanwhile: it would be in the way of a CPU's. */
TEST_HARNESS_MAIN
