// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * A JIT maps the same pages again and again, and the log would grow without bound. But a mapping, a
 * copy of code or a thread name matters only where trace data is written, and at a fork or an exec.
 * Call the time between two such points an interval. If several records in one interval are about
 * the same address range or thread, only two of them can matter:
 *
 *   - the last, which is in force for the data that follows;
 *   - the first, because a copy of code can also serve the data before it.
 *
 * Those in between are dropped. In an emulated recording a mapping ends the versions of its pages,
 * so those that came earlier in its interval are dropped too, and so is a mapping that came and
 * went.
 */
#include <string.h>
#include <sys/param.h>

#include "base/search.h"
#include "live/log_compact.h"
#include "live/saved_code.h"

#define LOG_DROPPED 0

struct entry {
	uint64_t time;
	size_t order;
	struct dstrace_log_header *record;
	bool opens; /* a new interval */
	struct {
		uint64_t interval, type, pid, start, length;
	} subject;
};

typedef ARRAY(struct entry) entry_list;

bool is_replaceable(const struct dstrace_log_header *record)
{
	return record->type == DSTRACE_LOG_MAP || record->type == DSTRACE_LOG_RENAME ||
	       record->type == LOG_CODE || record->type == LOG_CODE_CHANGE;
}

static void name_subject(struct entry *entry, uint64_t interval)
{
	const void *record = entry->record;

	entry->subject.interval = interval;
	entry->subject.type = entry->record->type;
	entry->subject.pid = entry->record->pid;
	if (entry->record->type == DSTRACE_LOG_MAP) {
		entry->subject.start = ((const struct dstrace_log_map *)record)->start;
		entry->subject.length = ((const struct dstrace_log_map *)record)->length;
	} else if (entry->record->type == DSTRACE_LOG_RENAME) {
		entry->subject.start = ((const struct dstrace_log_name *)record)->tid;
	} else if (entry->record->type == LOG_CODE) {
		entry->subject.start = ((const struct code_record *)record)->address;
	} else if (entry->record->type == LOG_CODE_CHANGE) {
		const struct code_record *change = record;

		entry->subject.start = change->address;
		entry->subject.length = change->length;
		if (change->kind >= DSTRACE_CODE_LOADED)
			entry->subject.type |= change->kind << 16;
	}
}

/* With the times and the order that merge_feeds() will give them. */
static bool list_entries(entry_list *list, const struct kept_log *log, uint64_t until)
{
	uint64_t time = 0, position = log->oldest;

	for (size_t at = 0; at < log->size; at += log_record(log->records, at)->size) {
		struct entry entry = { .order = list->count,
				       .record = (void *)(log->records + at) };

		entry.time = time = MAX(time, entry.record->time);
		if (time > until)
			break;
		entry.opens = entry.record->position > position ||
			      entry.record->type == DSTRACE_LOG_FORK ||
			      entry.record->type == DSTRACE_LOG_EXEC;
		position = MAX(position, entry.record->position);
		if ((entry.opens || is_replaceable(entry.record)) && !array_add(list, entry))
			return false;
	}
	return true;
}

static int by_time(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return compare_keys(a, b) ?: (a->order > b->order) - (a->order < b->order);
}

static int compare_subjects(const struct entry *a, const struct entry *b)
{
	const uint64_t *left = (const void *)&a->subject, *right = (const void *)&b->subject;

	for (size_t i = 0; i < sizeof(a->subject) / sizeof(*left); i++) {
		if (left[i] != right[i])
			return left[i] < right[i] ? -1 : 1;
	}
	return 0;
}

static int by_subject(const void *left, const void *right)
{
	return compare_subjects(left, right) ?: by_time(left, right);
}

static void mark_replaced(entry_list *list)
{
	uint64_t interval = 0;

	array_sort(list, by_time);
	for (size_t i = 0; i < list->count; i++) {
		interval += list->at[i].opens;
		name_subject(&list->at[i], interval);
	}
	array_sort(list, by_subject);
	for (size_t i = 2; i < list->count; i++) {
		if (!compare_subjects(&list->at[i - 2], &list->at[i]))
			list->at[i - 1].record->type = LOG_DROPPED;
	}
}

/* The first of the entries, which are sorted by subject, that is not before @wanted. */
static struct entry *find_subject(const entry_list *list, const struct entry *wanted)
{
	size_t low = 0, high = list->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare_subjects(&list->at[middle], wanted) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return list->at + low;
}

static void mark_versions_ended_by(const entry_list *list, const struct entry *map)
{
	struct entry first = *map, beyond;

	first.subject.type = LOG_CODE_CHANGE;
	first.subject.length = 0;
	beyond = first;
	beyond.subject.start += map->subject.length;
	for (struct entry *at = find_subject(list, &first), *end = find_subject(list, &beyond);
	     at < end; at++) {
		if (!at->opens && by_time(at, map) < 0)
			at->record->type = LOG_DROPPED;
	}
}

static bool is_hole(const struct entry *map)
{
	return !strcmp(((const struct dstrace_log_map *)map->record)->path, DSTRACE_PATH_UNMAPPED);
}

static uint64_t end_of(const struct entry *map)
{
	return map->subject.start + map->subject.length;
}

/* Whether they differ only in their ranges. */
static bool are_alike(const struct entry *a, const struct entry *b)
{
	return a->subject.interval == b->subject.interval && a->subject.type == b->subject.type &&
	       a->subject.pid == b->subject.pid;
}

/* A translator logs a mapping only where there is none. So one that has gone again left no trace.
 */
static void mark_passing_mappings(const entry_list *list)
{
	const struct entry *end = list->at + list->count, *next;
	uint64_t reach = 0;

	for (const struct entry *first = list->at; first < end; first = next) {
		bool goes_on;

		for (next = first; next < end && !compare_subjects(first, next);)
			next++;
		goes_on = next < end && are_alike(first, next);
		if (first->record->type == DSTRACE_LOG_MAP && !first->opens && !is_hole(first) &&
		    is_hole(next - 1) && reach <= first->subject.start &&
		    (!goes_on || next->subject.start >= end_of(first)))
			first->record->type = next[-1].record->type = LOG_DROPPED;
		reach = goes_on ? MAX(reach, end_of(first)) : 0;
	}
}

static void mark_ended(const entry_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		if (list->at[i].record->type == DSTRACE_LOG_MAP)
			mark_versions_ended_by(list, &list->at[i]);
	}
	mark_passing_mappings(list);
}

static void close_up(struct kept_log *log)
{
	size_t kept = 0, size;

	for (size_t at = 0; at < log->size; at += size) {
		const struct dstrace_log_header *record = log_record(log->records, at);

		size = record->size;
		if (record->type != LOG_DROPPED) {
			memmove(log->records + kept, record, size);
			kept += size;
		}
	}
	log->size = kept;
}

bool compact_logs(struct kept_log *logs, size_t count, uint64_t until, bool emulated)
{
	entry_list list = {};
	bool listed = true;

	for (size_t i = 0; i < count && listed; i++)
		listed = list_entries(&list, &logs[i], until);
	if (listed)
		mark_replaced(&list);
	if (listed && emulated)
		mark_ended(&list);
	for (size_t i = 0; i < count && listed; i++)
		close_up(&logs[i]);
	free(list.at);
	return listed;
}
