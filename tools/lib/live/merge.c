// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * A mapping is logged only by the thread that made it, but all threads run its code. So the logs
 * are merged by time. Trace data has no times: it is written just before the first log record whose
 * position lies after it, with that record's time.
 */
#include "live/merge.h"
#include "base/error.h"
#include "live/journals.h"
#include "live/log_events.h"
#include "live/log_moments.h"
#include "perf_write/writer.h"

struct pending {
	uint64_t time;
	size_t order;
	struct feed *feed;
};

typedef ARRAY(struct pending) pending_list;

static int by_time(const void *first, const void *second)
{
	const struct pending *a = first, *b = second;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return a->order < b->order ? -1 : 1;
}

static bool list_records(pending_list *list, struct feed *feed, uint64_t until)
{
	uint64_t time = 0;

	feed->faults_ahead = 0;
	for (size_t at = 0; at < feed->log_size; at += log_record(feed->log, at)->size) {
		/*
		 * The clocks of two CPUs can differ a little, so a log's order outranks its times.
		 */
		if (time < log_record(feed->log, at)->time)
			time = log_record(feed->log, at)->time;
		if (time > until)
			break;
		feed->faults_ahead += is_fault_record(log_record(feed->log, at));
		if (!array_add(list, ((struct pending){ time, list->count, feed })))
			return false;
	}
	return true;
}

/* @time is that of the record which follows, or 0. */
static int write_data(struct merge *merge, struct feed *feed, uint64_t end, uint64_t time)
{
	size_t size = end - feed->position;
	struct dstrace_origin at;
	int result;

	if (end <= feed->position)
		return 0;
	at = merge_origin(merge, &feed->task, time);
	if (feed->overwritten) {
		result = dstrace_writer_overwritten(merge->writer, &at, feed->overwritten,
						    merge->error);
		if (result)
			return result;
		feed->overwritten = 0;
		feed->encoding.was_cut = true;
	}
	if (merge->encoded) {
		result = journal_write(merge, feed, &at, size, time);
	} else {
		result = dstrace_writer_data(merge->writer, &at, feed->data, size, merge->error);
		merge->status->records += size / merge->record_size;
	}
	feed->data += size;
	feed->position = end;
	return result;
}

/*
 * Each record ends a step of data, which costs room in the file. One that is dropped need not, if
 * the merge @goes_on with the same feed.
 */
static int write_record(struct merge *merge, struct feed *feed, bool goes_on)
{
	const struct dstrace_log_header *record = log_record(feed->log, 0);
	bool is_passed = goes_on && merge_would_drop(merge, feed, record);

	feed->log += record->size;
	feed->log_size -= record->size;
	feed->faults_ahead -= is_fault_record(record);
	if (is_passed)
		return 0;
	if (record->type == DSTRACE_LOG_MARK && record->size >= sizeof(struct dstrace_log_clock)) {
		tsc_clock_set(&merge->writer->metadata.event.clock,
			      ((const struct dstrace_log_clock *)record)->tsc, record->time);
		feed->clocked = true;
	}
	return write_data(merge, feed, record->position, record->time)
		       ?: (merge->encoded ? journal_reach(merge, feed, record) : 0) ?: merge_event(merge, feed, record);
}

static int write_rest(struct merge *merge, struct feed *feed)
{
	uint64_t end = feed->data_end;

	/* Samples wait for their mark, or none could be later than what is written so far. */
	if (feed->clocked)
		return 0;
	if (feed->log_size && log_record(feed->log, 0)->position < end)
		end = log_record(feed->log, 0)->position;
	return write_data(merge, feed, end, 0);
}

int merge_feeds(struct merge *merge, struct feed *const *feeds, size_t count, uint64_t until)
{
	pending_list list = {};
	int result = 0;

	for (size_t i = 0; i < count && !result; i++) {
		if (!list_records(&list, feeds[i], until))
			result = dstrace_no_memory(merge->error);
	}
	if (list.count)
		qsort(list.at, list.count, sizeof(*list.at), by_time);
	for (size_t i = 0; i < list.count && !result; i++)
		result = write_record(merge, list.at[i].feed,
				      i + 1 < list.count && list.at[i + 1].feed == list.at[i].feed);
	for (size_t i = 0; i < count && !result; i++)
		result = write_rest(merge, feeds[i]);
	free(list.at);
	return result;
}
