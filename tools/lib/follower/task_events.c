// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "base/array.h"
#include "base/lockable.h"
#include "follower/task_events.h"

#define PAGE 4096UL
#define KIB  1024UL

#define LEAST_BUFFER (32 * KIB)
#define USUAL_BUFFER (4096 * KIB)

/* Of the pacer. The shortest still leaves a task most of its time. */
#define SHORTEST_PERIOD_NS 250000
#define LONGEST_PERIOD_NS  4000000

static uint64_t locked_bytes;
static size_t task_count;

/* The kernel's allowance is shared by all of a user's processes, so less may be left. */
static uint64_t allowance(void)
{
	return MAX(read_sysctl("perf_event_mlock_kb"), 0) * KIB * get_nprocs();
}

/* Each new task gets a smaller part of what is left, so that many fit. */
static size_t choose_size(void)
{
	uint64_t budget = lockable_memory() + allowance();
	uint64_t share = (budget - MIN(budget, locked_bytes)) / (6 + 2 * task_count);
	size_t size = USUAL_BUFFER;

	while (size > share && size > LEAST_BUFFER)
		size /= 2;
	return size;
}

static size_t round_size(uint64_t wanted)
{
	size_t size = LEAST_BUFFER;

	while (size < wanted)
		size *= 2;
	return size;
}

static size_t ring_size(size_t main_size)
{
	return MAX(2 * PAGE, MIN(main_size / 8, 128 * KIB));
}

static void *map_locked(int fd, size_t size, off_t offset)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);

	if (memory == MAP_FAILED)
		return NULL;
	locked_bytes += size;
	return memory;
}

static void unmap_locked(const void *memory, size_t size)
{
	if (memory && !munmap((void *)memory, size))
		locked_bytes -= size;
}

static bool map_ring(struct perf_ring *ring, size_t size)
{
	ring->size = size;
	ring->page = map_locked(ring->fd, PAGE + size, 0);
	return ring->page;
}

static bool map_buffers(struct task_events *events, bool has_aux, size_t size)
{
	struct perf_ring *trace_ring = &events->trace_ring;

	trace_ring->fd = events->hardware[0];
	if (!map_ring(&events->sideband, ring_size(size)) ||
	    !map_ring(trace_ring, has_aux ? ring_size(size) : size) ||
	    ioctl(events->switches, PERF_EVENT_IOC_SET_OUTPUT, trace_ring->fd))
		return false;
	for (int i = 1; i < events->hardware_count; i++) {
		if (ioctl(events->hardware[i], PERF_EVENT_IOC_SET_OUTPUT, trace_ring->fd))
			return false;
	}
	if (!has_aux)
		return true;
	trace_ring->page->aux_offset = PAGE + trace_ring->size;
	trace_ring->page->aux_size = events->aux_size = size;
	events->aux = map_locked(trace_ring->fd, size, PAGE + trace_ring->size);
	return events->aux;
}

static int explain_mapping(size_t size, char *why)
{
	uint64_t more = size + 2 * (PAGE + ring_size(size));
	long now = read_sysctl("perf_event_mlock_kb");

	if (errno != EPERM)
		return refuse(why, -errno, "cannot map a buffer of %zu KiB: %s",
			      (size_t)(size / KIB), strerror(errno));
	return refuse(why, -EPERM,
		      "a buffer of %zu KiB is over the limit of locked memory; "
		      "kernel.perf_event_mlock_kb is %ld, and %llu would do for one more",
		      (size_t)(size / KIB), now,
		      (unsigned long long)(now + roundup(howmany(more / KIB, get_nprocs()), 4)));
}

static int open_companions(struct task_events *events, const struct perf_driver *driver,
			   const struct dstrace_ioc_attach *request, pid_t tid, uint64_t size)
{
	struct perf_event_attr sideband = pmu_software_attr(PERF_COUNT_SW_DUMMY);
	struct perf_event_attr switches = sideband;
	struct perf_event_attr pacer = pmu_software_attr(PERF_COUNT_SW_TASK_CLOCK);
	uint64_t period = size * driver->ns_per_byte;

	sideband.mmap = sideband.mmap2 = sideband.comm = sideband.comm_exec = sideband.task = 1;
	sideband.mmap_data = !!(request->flags & (DSTRACE_F_DATA_MAPS | DSTRACE_F_SAVE_CODE));
	sideband.watermark = 1;
	sideband.wakeup_watermark = 1;
	switches.context_switch = 1;
	pacer.sample_period = MAX(SHORTEST_PERIOD_NS, MIN(period, LONGEST_PERIOD_NS));

	events->sideband.fd = pmu_open(&sideband, tid);
	events->switches = pmu_open(&switches, tid);
	events->pacer = pmu_open(&pacer, tid);
	if (events->sideband.fd < 0 || events->switches < 0 || events->pacer < 0)
		return MIN(events->sideband.fd, MIN(events->switches, events->pacer));

	/* SIGSTOP cannot be blocked, and this event fires only in user mode. */
	if (fcntl(events->pacer, F_SETOWN_EX, &(struct f_owner_ex){ F_OWNER_TID, tid }) ||
	    fcntl(events->pacer, F_SETSIG, SIGSTOP) || fcntl(events->pacer, F_SETFL, O_ASYNC))
		return -errno;
	return 0;
}

static int open_with_size(struct task_events *events, const struct perf_driver *driver,
			  const struct dstrace_ioc_attach *request, pid_t tid, size_t size,
			  char *why)
{
	bool has_aux = driver->aux;
	int result =
		pmu_open_hardware(driver, request, tid, has_aux ? size : 0, events->hardware, why);

	if (result < 0)
		return result;
	events->hardware_count = result;
	result = open_companions(events, driver, request, tid, size);
	if (result)
		return refuse(why, result, "cannot open a software event: %s", strerror(-result));
	if (!map_buffers(events, has_aux, size))
		return explain_mapping(size, why);
	return driver->set_ranges(events->hardware[0], request, why);
}

int events_open(struct task_events *events, const struct perf_driver *driver,
		const struct dstrace_ioc_attach *request, pid_t tid, uint64_t wanted,
		char why[DSTRACE_TEXT_SIZE])
{
	for (size_t size = wanted ? round_size(wanted) : choose_size();; size /= 2) {
		int result;

		*events = (struct task_events){ .pacer = -1, .switches = -1, .sideband.fd = -1 };
		task_count++;
		result = open_with_size(events, driver, request, tid, size, why);
		if (!result)
			return 0;
		events_close(events);
		if (wanted || size == LEAST_BUFFER || (result != -EPERM && result != -ENOMEM))
			return result;
	}
}

void events_close(struct task_events *events)
{
	int others[] = { events->pacer, events->switches, events->sideband.fd };

	unmap_locked(events->aux, events->aux_size);
	unmap_locked(events->trace_ring.page, PAGE + events->trace_ring.size);
	unmap_locked(events->sideband.page, PAGE + events->sideband.size);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		if (others[i] >= 0)
			close(others[i]);
	}
	while (events->hardware_count)
		close(events->hardware[--events->hardware_count]);
	*events = (struct task_events){};
	task_count--;
}

void events_switch_hardware(const struct task_events *events, bool on)
{
	for (int i = 0; i < events->hardware_count; i++)
		ioctl(events->hardware[i], on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

void events_enable(const struct task_events *events)
{
	ioctl(events->sideband.fd, PERF_EVENT_IOC_ENABLE, 0);
	ioctl(events->switches, PERF_EVENT_IOC_ENABLE, 0);
	ioctl(events->pacer, PERF_EVENT_IOC_ENABLE, 0);
	events_switch_hardware(events, true);
}

void events_disable(const struct task_events *events)
{
	events_switch_hardware(events, false);
	ioctl(events->pacer, PERF_EVENT_IOC_DISABLE, 0);
	/* This also calls off a signal that is on its way. */
	fcntl(events->pacer, F_SETFL, 0);
}

bool events_are_shut_out(const struct task_events *events)
{
	uint64_t count;

	for (int i = 0; i < events->hardware_count; i++) {
		if (!read(events->hardware[i], &count, sizeof(count)))
			return true;
	}
	return false;
}

void copy_around(void *to, const uint8_t *buffer, size_t size, uint64_t position, size_t count)
{
	size_t offset = position % size, first = MIN(count, size - offset);

	memcpy(mempcpy(to, buffer + offset, first), buffer, count - first);
}
