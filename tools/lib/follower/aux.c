// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <sys/param.h>
#include <sys/stat.h>

#include "follower/aux.h"
#include "follower/clock.h"
#include "follower/report.h"
#include "pt/pt_packets.h"

/* With less room than this a driver may fail to start, and it does not always say so. */
#define LEAST_ROOM (3 * 4096ULL)

/* The time of a record is taken a little after its event, and the two clocks drift. */
#define CLOCK_ERROR_NS 10000

#define TSC_MASK   ((1ULL << TSC_BITS) - 1)
#define TRACE_STOP "\x02\x83"

static struct clock_reading first_moment;

void aux_start_clock(void)
{
	first_moment = clock_read();
}

/* A copy in one piece, which lasts until the next call. */
static uint8_t *read_aux(const struct task *task, uint64_t position, size_t size)
{
	static uint8_t *copy;
	static size_t room;

	if (size >= room) {
		room = size + 1;
		copy = need(realloc(copy, room));
	}
	copy_around(copy, task->events.aux, task->events.aux_size, position, size);
	return copy;
}

static void advance(struct task *task, uint64_t tail)
{
	struct perf_event_mmap_page *page = task->events.trace_ring.page;
	uint64_t nearly_full = task->aux_tail + task->events.aux_size - LEAST_ROOM;

	__atomic_store_n(&page->aux_tail, tail, __ATOMIC_SEQ_CST);
	task->aux_tail = tail;
	if (!task->aux_trusted && __atomic_load_n(&page->aux_head, __ATOMIC_SEQ_CST) > nearly_full)
		task->aux_trusted = nearly_full - nearly_full % task->events.aux_size %
							  sizeof(struct dstrace_bts_record);
}

void aux_restart(struct task *task, uint32_t reason)
{
	if (task->muted)
		return;
	events_switch_hardware(&task->events, false);
	if (task->events.aux)
		advance(task,
			__atomic_load_n(&task->events.trace_ring.page->aux_head, __ATOMIC_ACQUIRE));
	task->aux_trusted = 0;
	report_gap(task, reason, 0);
	if (!follower.ending)
		events_switch_hardware(&task->events, true);
}

void aux_mute(struct task *task, uint32_t reason)
{
	if (task->muted)
		return;
	events_disable(&task->events);
	task->muted = true;
	report_gap(task, reason, 0);
}

/* PT writes nothing more until its driver restarts it, which begins a new chunk. */
static bool ends_at_stop(const uint8_t *bytes, size_t size)
{
	struct packets packets;
	bool stopped = false;

	while (size && !bytes[size - 1])
		size--;
	if (size < 2 || memcmp(bytes + size - 2, TRACE_STOP, 2) != 0 ||
	    !packets_open(&packets, bytes, size))
		return false;
	while (packets_next(&packets))
		stopped = packets.packet.type == ppt_stop;
	packets_close(&packets);
	return stopped;
}

/* 0 while its file is not mapped. */
static uint64_t find_range(const struct process *process, const struct dstrace_ioc_range *range)
{
	struct stat file;

	if (!(range->flags & DSTRACE_RANGE_IN_FILE))
		return range->start;
	if (fstat(range->fd, &file))
		return 0;
	/* Under overlayfs and btrfs, stat() and the mapping differ in the device. */
	for (size_t i = 0; i < process->regions.count; i++) {
		const struct region *region = &process->regions.at[i];
		uint64_t address = region->base + range->start;

		if (region->inode == file.st_ino && address >= region->start &&
		    address < region->end)
			return address;
	}
	return 0;
}

/* Returns how many records there are up to the first that reaches a stop, or 0. */
static size_t find_stop(const struct task *task, const struct dstrace_bts_record *records,
			size_t count)
{
	size_t found = 0;

	for (size_t i = 0; i < follower.request.range_count; i++) {
		const struct dstrace_ioc_range *range = &follower.request.ranges[i];
		uint64_t start = find_range(task->process, range);

		for (size_t at = 0; start && at < (found ?: count); at++) {
			if (records[at].to - start < range->size)
				found = at + 1;
		}
	}
	return found;
}

static bool in_kernel(uint64_t address)
{
	return (int64_t)address < 0;
}

/* As in the module's rings, 0 stands for the kernel, and 0 to 0 follows a jump to NULL. */
static void send_user_records(struct task *task, struct dstrace_bts_record *records, size_t count)
{
	static const struct dstrace_bts_record fault_at_null;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		struct dstrace_bts_record record = records[i];
		bool to_null = record.from && !in_kernel(record.from) && !record.to;

		record.from = in_kernel(record.from) ? 0 : record.from;
		record.to = in_kernel(record.to) ? 0 : record.to;
		if (record.from || record.to)
			records[kept++] = record;
		if (to_null) {
			report_data(task, records, kept * sizeof(record));
			report_data(task, &fault_at_null, sizeof(record));
			kept = 0;
		}
	}
	report_data(task, records, kept * sizeof(*records));
}

static void send_up_to(struct task *task, uint64_t start, uint64_t end)
{
	size_t size = end - start, count = size / sizeof(struct dstrace_bts_record), stop;
	void *bytes = read_aux(task, start, size);

	advance(task, end);
	if (follower.request.unit == DSTRACE_UNIT_PT) {
		stop = follower.request.range_count && ends_at_stop(bytes, size);
		report_data(task, bytes, size);
	} else {
		stop = find_stop(task, bytes, count);
		send_user_records(task, bytes, stop ?: count);
	}
	if (stop)
		aux_mute(task, DSTRACE_GAP_STOPPED);
}

/* The part of @chunk that is still to be sent, and has no hole. Returns its size. */
static size_t find_rest(const struct task *task, const struct aux_chunk *chunk, uint64_t *start)
{
	uint64_t end = MIN(chunk->position + chunk->size, task->aux_trusted ?: UINT64_MAX);

	*start = MAX(chunk->position, task->aux_tail);
	return task->muted || end < *start ? 0 : end - *start;
}

void aux_take(struct task *task, const struct aux_chunk *chunk)
{
	uint64_t start, end = chunk->position + chunk->size;
	size_t size = find_rest(task, chunk, &start);

	/* A restart has dropped it. */
	if (end < task->aux_tail)
		return;
	if (size)
		send_up_to(task, start, start + size);
	if ((chunk->flags & PERF_AUX_FLAG_TRUNCATED) ||
	    (task->aux_trusted && end >= task->aux_trusted))
		aux_restart(task, DSTRACE_GAP_RING_FULL);
	else if (chunk->flags & (PERF_AUX_FLAG_PARTIAL | PERF_AUX_FLAG_COLLISION))
		aux_restart(task, DSTRACE_GAP_BUSY);
}

/* The TSC in the PSB+ at @bytes; or 0. */
static uint64_t date_psb(const uint8_t *bytes, size_t size)
{
	struct packets packets;
	uint64_t tsc = 0;

	if (!packets_open(&packets, bytes, size))
		return 0;
	while (!tsc && packets_next(&packets) && packets.packet.type != ppt_psbend) {
		if (packets.packet.type == ppt_tsc)
			tsc = packets.packet.payload.tsc.tsc;
	}
	packets_close(&packets);
	return tsc;
}

/* From the last PSB before follower.time to the first after it. */
static void doubt_pt(const uint8_t *bytes, size_t size, size_t *first, size_t *end)
{
	struct clock_reading now = clock_read();
	uint64_t doubt = CLOCK_ERROR_NS + now.error;
	uint64_t early = clock_tsc_at(&first_moment, &now, follower.time - doubt) & TSC_MASK;
	uint64_t late = clock_tsc_at(&first_moment, &now, follower.time + doubt) & TSC_MASK;

	*first = 0;
	for (*end = psb_first(bytes, size); *end < size;) {
		uint64_t tsc = date_psb(bytes + *end, size - *end);

		if (tsc > late)
			break;
		if (tsc && tsc < early)
			*first = *end;
		*end += PSB_SIZE;
		*end += psb_first(bytes + *end, size - *end);
	}
}

/* BTS has no times, but only a branch at the addresses of @mapping can be misnamed. */
static void doubt_bts(const uint8_t *bytes, size_t size,
		      const struct dstrace_writer_mapping *mapping, size_t *first, size_t *end)
{
	const struct dstrace_bts_record *record;

	*first = *end = 0;
	for (size_t at = 0; at + sizeof(*record) <= size; at += sizeof(*record)) {
		record = (const void *)(bytes + at);
		if (record->from - mapping->start >= mapping->length &&
		    record->to - mapping->start >= mapping->length)
			continue;
		*first = *end ? *first : at;
		*end = at + sizeof(*record);
	}
}

void aux_split(struct task *task, const struct aux_chunk *chunk,
	       const struct dstrace_writer_mapping *mapping, uint32_t reason)
{
	bool is_pt = follower.request.unit == DSTRACE_UNIT_PT;
	uint64_t start;
	size_t size = find_rest(task, chunk, &start), first, end;
	const uint8_t *bytes = read_aux(task, start, size);
	bool stops = is_pt && follower.request.range_count && ends_at_stop(bytes, size);

	if (is_pt)
		doubt_pt(bytes, size, &first, &end);
	else
		doubt_bts(bytes, size, mapping, &first, &end);
	if (first)
		send_up_to(task, start, start + first);
	if (first == end || task->muted)
		return;
	advance(task, start + end);
	report_gap(task, reason, is_pt ? 0 : (end - first) / sizeof(struct dstrace_bts_record));
	if (stops && end == size)
		aux_mute(task, DSTRACE_GAP_STOPPED);
}
