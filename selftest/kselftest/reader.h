/* SPDX-License-Identifier: GPL-2.0 */
/* A reader of the device, written from its header alone and not with libdstrace. */
#ifndef KSELFTEST_READER_H
#define KSELFTEST_READER_H

#include <poll.h>
#include <sys/mman.h>

#include "common.h"

#define RECORD sizeof(struct dstrace_bts_record)

struct tracer {
	int device;
	struct dstrace_ioc_next about;
	volatile struct dstrace_control_page *control;
	const char *data, *log;
};

static inline void *map_region(int device, uint32_t id, int region, size_t size, int protection)
{
	return mmap(NULL, size, protection, MAP_SHARED, device, DSTRACE_MMAP_OFFSET(id, region));
}

static inline struct dstrace_ioc_next announcement(int device)
{
	struct dstrace_ioc_next next = { .size = sizeof(next) };

	MUST(!ioctl(device, DSTRACE_IOC_NEXT, &next));
	return next;
}

static inline struct tracer next_tracer(int device)
{
	struct dstrace_ioc_next about = announcement(device);
	struct tracer tracer = {
		device,
		about,
		map_region(device, about.id, DSTRACE_REGION_CONTROL, PAGE, PROT_READ | PROT_WRITE),
		map_region(device, about.id, DSTRACE_REGION_DATA, 2 * about.data_size, PROT_READ),
		map_region(device, about.id, DSTRACE_REGION_LOG, 2 * about.log_size, PROT_READ),
	};

	MUST(tracer.control != MAP_FAILED && tracer.data != MAP_FAILED && tracer.log != MAP_FAILED);
	return tracer;
}

/* Also what is only partly mapped. */
static inline void unmap_tracer(const struct tracer *tracer)
{
	munmap((void *)tracer->control, PAGE);
	munmap((void *)tracer->data, 2 * (size_t)tracer->about.data_size);
	munmap((void *)tracer->log, 2 * (size_t)tracer->about.log_size);
}

static inline struct tracer new_tracer(struct dstrace_ioc_attach request)
{
	int device = open_device();

	MUST(try_attach(device, request) > 0);
	return next_tracer(device);
}

static inline void command(const struct tracer *tracer, unsigned long what)
{
	MUST(!ioctl(tracer->device, what, tracer->about.id));
}

static __attribute__((noinline, unused)) void trace_climb(const struct tracer *tracer,
							  unsigned int first, unsigned int steps)
{
	command(tracer, DSTRACE_IOC_START);
	climb(first, steps);
	command(tracer, DSTRACE_IOC_STOP);
}

static inline bool readable(int device, int timeout)
{
	return poll(&(struct pollfd){ device, POLLIN, 0 }, 1, timeout) == 1;
}

/* Or until it has ended. */
static inline void wait_until_paused(const struct tracer *tracer)
{
	while (!tracer->control->waiting && !tracer->control->ended)
		sched_yield();
}

static inline const struct dstrace_bts_record *record_at(const struct tracer *tracer,
							 uint64_t position)
{
	return (const void *)(tracer->data + position % tracer->about.data_size);
}

struct ascent {
	unsigned int steps;
	int first, last;     /* rungs */
	unsigned int faults; /* steps out of order, and kernel addresses */
};

/* Adds the steps between two positions. */
static inline void follow_steps(const struct tracer *tracer, uint64_t position, uint64_t end,
				struct ascent *ascent)
{
	for (; position < end; position += RECORD) {
		const struct dstrace_bts_record *record = record_at(tracer, position);
		int rung = rung_called(record->from, record->to);

		ascent->faults += (record->from | record->to) >> 63;
		if (rung < 0)
			continue;
		if (!ascent->steps++)
			ascent->first = rung;
		else if (rung != (ascent->last + 1) % RUNGS)
			ascent->faults++;
		ascent->last = rung;
	}
}

static inline struct ascent unread_steps(const struct tracer *tracer)
{
	struct ascent ascent = {};

	follow_steps(tracer, tracer->control->data.tail, tracer->control->data.head, &ascent);
	return ascent;
}

/* The next log record of a type, or NULL. It and all before it are consumed. */
static inline const void *take_log(const struct tracer *tracer, enum dstrace_log_type type)
{
	volatile struct dstrace_ring_state *log = &tracer->control->log;

	while (log->tail < log->head) {
		const struct dstrace_log_header *record =
			(const void *)(tracer->log + log->tail % tracer->about.log_size);

		MUST(record->size >= sizeof(*record) && record->size % 8 == 0);
		log->tail += record->size;
		if (record->type == type)
			return record;
	}
	return NULL;
}

static inline const void *expect_log(const struct tracer *tracer, enum dstrace_log_type type)
{
	const void *record = take_log(tracer, type);

	if (!record)
		errx(1, "the log lacks a record of type %d", type);
	return record;
}

static inline uint32_t end_reason(const struct tracer *tracer)
{
	return ((const struct dstrace_log_reason *)expect_log(tracer, DSTRACE_LOG_END))->reason;
}

#define EXPECT_STEPS(result, first_step, count)                     \
	do {                                                        \
		struct ascent seen = (result);                      \
		EXPECT_EQ(0, seen.faults);                          \
		EXPECT_EQ((unsigned int)(count), seen.steps);       \
		EXPECT_EQ((int)((first_step) % RUNGS), seen.first); \
	} while (0)

#endif
