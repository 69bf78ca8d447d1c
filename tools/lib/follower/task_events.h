/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The perf events of one task, and their buffers. */
#ifndef DSTRACE_FOLLOWER_TASK_EVENTS_H
#define DSTRACE_FOLLOWER_TASK_EVENTS_H

#include "follower/pmu.h"

struct perf_ring {
	int fd;
	struct perf_event_mmap_page *page; /* NULL until it is mapped; the data follows */
	size_t size;			   /* of the data */
};

struct task_events {
	int hardware[MAX_PMUS];
	int hardware_count;
	/*
	 * The pacer is a timer event that stops the task with SIGSTOP now and then, so that the
	 * buffers are emptied before they fill.
	 */
	int pacer;
	int switches;
	/* What @hardware and @switches write. */
	struct perf_ring trace_ring;
	/*
	 * Mappings, names and forks, which wake the follower at once. Switches are kept out of it,
	 * since each wake-up would cause more of them.
	 */
	struct perf_ring sideband;
	const uint8_t *aux; /* NULL for a precise event */
	size_t aux_size;
};

/* They start disabled. @wanted is the size of the main buffer, or 0 to choose. */
int events_open(struct task_events *events, const struct perf_driver *driver,
		const struct dstrace_ioc_attach *request, pid_t tid, uint64_t wanted,
		char why[DSTRACE_TEXT_SIZE]);
void events_close(struct task_events *events);

void events_enable(const struct task_events *events);
/* After this all data is in the buffers, and no more stops are sent. */
void events_disable(const struct task_events *events);
void events_switch_hardware(const struct task_events *events, bool on);

/* Whether the kernel has disabled an event because another one had the hardware. */
bool events_are_shut_out(const struct task_events *events);

/* Copies from a circular buffer of @size bytes. */
void copy_around(void *to, const uint8_t *buffer, size_t size, uint64_t position, size_t count);

#endif
