// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* perf's intel_bts event. It filters nothing, so kernel addresses and stops are dealt with here. */
#include <sys/stat.h>

#include "backend_bts/bts_driver.h"
#include "follower/report.h"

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

static bool send_data(struct task *task, void *bytes, size_t size)
{
	size_t count = size / sizeof(struct dstrace_bts_record),
	       stop = find_stop(task, bytes, count);

	send_user_records(task, bytes, stop ?: count);
	return stop;
}

/* BTS has no times, but only a branch at the addresses of @mapping can be misnamed. */
static struct uncertain_part find_uncertain(const uint8_t *bytes, size_t size,
					    const struct dstrace_writer_mapping *mapping)
{
	const struct dstrace_bts_record *record;
	struct uncertain_part part = { 0 };

	for (size_t at = 0; at + sizeof(*record) <= size; at += sizeof(*record)) {
		record = (const void *)(bytes + at);
		if (record->from - mapping->start >= mapping->length &&
		    record->to - mapping->start >= mapping->length)
			continue;
		part.start = part.end ? part.start : at;
		part.end = at + sizeof(*record);
	}
	part.records = (part.end - part.start) / sizeof(*record);
	return part;
}

static int probe(const struct perf_driver *driver, struct dstrace_ioc_info *info)
{
	return pmu_try(driver, &(struct dstrace_ioc_attach){ .unit = info->unit }, info->reason);
}

static void describe(struct dstrace_ioc_info *info UNUSED)
{
}

static int fill_attr(const struct dstrace_ioc_attach *request UNUSED,
		     struct perf_event_attr *attr UNUSED, char *why UNUSED)
{
	return 0;
}

static int explain_invalid(const struct dstrace_ioc_attach *request UNUSED, char *why UNUSED)
{
	return 0;
}

/* find_stop() looks for them in the records. */
static int set_ranges(int fd UNUSED, const struct dstrace_ioc_attach *request UNUSED,
		      char *why UNUSED)
{
	return 0;
}

static const struct aux_ops aux_ops = { send_data, find_uncertain, 1 };

const struct perf_driver bts_driver = {
	{ "intel_bts" },
	1, /* most_paranoid: its records of a return from the kernel show where that was */
	"the kernel offers no intel_bts, as it never does under page-table isolation",
	sizeof(struct dstrace_bts_record),
	1, /* ns_per_byte */
	DSTRACE_GAP_BUSY,
	false, /* traces_guests */
	&aux_ops,
	probe,
	describe,
	fill_attr,
	explain_invalid,
	set_ranges,
};
