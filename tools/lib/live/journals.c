// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* What is encoded is written whole or not at all, so the file has the branches that were counted.
 */
#include <sys/param.h>

#include "base/clock.h"
#include "live/journals.h"
#include "live/log_events.h"
#include "perf_write/writer.h"

/* For the step that ends a stream. */
#define END_BYTES 512
/* Ever smaller steps would use up the last of the room, and hold next to nothing. */
#define LEAST_EVENTS 1024

static int write_encoded(struct merge *merge, const struct dstrace_origin *at, size_t size)
{
	if (!size || !writer_has_room(merge->writer, at, size))
		return 0;
	merge->status->records += size;
	return dstrace_writer_data(merge->writer, at, merge->encoded, size, merge->error);
}

static int end_stream(struct merge *merge, struct feed *feed, uint64_t time)
{
	size_t size = pt_encode_end(&feed->encoding, merge->encoded);
	struct dstrace_origin at;

	if (!size)
		return 0;
	at = merge_origin(merge, &feed->task, time);
	return write_encoded(merge, &at, size);
}

int journal_write(struct merge *merge, struct feed *feed, const struct dstrace_origin *at,
		  size_t size, uint64_t time)
{
	const uint64_t *events = (const uint64_t *)feed->data, *end = events + size / sizeof(*end);
	uint64_t latest = time ?: (uint64_t)clock_in_ns(CLOCK_MONOTONIC);
	size_t most = SIZE_MAX;
	int result = 0;

	while (events < end && !result && !merge->writer->out_of_room) {
		struct pt_encoding after = feed->encoding;
		struct pt_encoded encoded = pt_encode(
			&after, events, MIN((size_t)(end - events), most), latest, merge->encoded);

		if (writer_has_room(merge->writer, at, encoded.size + END_BYTES)) {
			feed->encoding = after;
			events += encoded.events;
			merge->status->branches += encoded.branches;
			result = write_encoded(merge, at, encoded.size);
		} else if (encoded.events > LEAST_EVENTS) {
			most = encoded.events / 2;
		} else {
			result = end_stream(merge, feed, time);
			writer_end_trace(merge->writer);
		}
	}
	return result;
}

int journal_reach(struct merge *merge, struct feed *feed, const struct dstrace_log_header *record)
{
	/* After these the writer may begin a new stream. */
	bool ends = record->type == DSTRACE_LOG_EXIT || record->type == DSTRACE_LOG_END ||
		    record->type == DSTRACE_LOG_EXEC || record->type == DSTRACE_LOG_GAP;

	feed->encoding.time = MAX(feed->encoding.time, record->time);
	return ends ? end_stream(merge, feed, record->time) : 0;
}

uint64_t journal_estimate(const struct merge *merge, const struct feed *feed)
{
	size_t count = (feed->data_end - feed->position) / sizeof(uint64_t);
	const uint64_t *events = (const uint64_t *)feed->data;
	struct pt_encoding encoding = {};
	struct pt_encoded encoded;
	uint64_t size = END_BYTES;

	for (size_t done = 0; done < count; done += encoded.events) {
		encoded = pt_encode(&encoding, events + done, count - done, 0, merge->encoded);
		size += writer_estimate(merge->writer, (const char *)merge->encoded, encoded.size);
	}
	return size;
}
