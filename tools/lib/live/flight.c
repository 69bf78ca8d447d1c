// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* Pumping a flight recorder, whose memory must not grow with the length of the run. */
#include <sys/param.h>

#include "base/error.h"
#include "live/log_compact.h"
#include "live/recorder.h"

/* Of the data of ended tasks. Beyond it, those that ended first keep only what was asked for. */
#define MOST_WHOLE_BYTES (64 << 20)
#define LEAST_TO_THIN	 (1 << 20)

static size_t data_size(const struct stream *stream)
{
	return stream->feed.data_end - stream->feed.position;
}

static void cut_oldest(struct dstrace_recorder *recorder)
{
	struct flight *flight = &recorder->flight;

	while (flight->whole_bytes > MOST_WHOLE_BYTES && flight->passed < recorder->sealed.count) {
		struct stream *stream = recorder->sealed.at[flight->passed++];

		flight->whole_bytes -= data_size(stream);
		if (stream != flight->culprit)
			backlog_cut(&stream->backlog, recorder_least_kept(recorder),
				    recorder->info.record_size, &stream->feed);
	}
}

static bool thin(struct dstrace_recorder *recorder, uint64_t until)
{
	size_t count = recorder->sealed.count + recorder->streams.count;
	struct kept_log *logs = calloc(count + 1, sizeof(*logs));
	struct flight *flight = &recorder->flight;
	struct saved_code *code = &recorder->code;
	bool thinned;

	if (!logs)
		return false;
	for (size_t i = 0; i < count; i++) {
		const struct stream *stream = any_stream(recorder, i);

		logs[i] = (struct kept_log){ stream->backlog.log, stream->backlog.log_size,
					     stream->rings.control ? ring_tail(&stream->rings.data)
								   : stream->feed.position };
	}
	logs[count] = (struct kept_log){ (char *)code->records.at, code->feed.log_size, 0 };
	thinned = thin_logs(logs, count + 1, until);

	code->feed.log_size = flight->thinned_bytes = logs[count].size;
	for (size_t i = 0; i < count; i++) {
		struct stream *stream = any_stream(recorder, i);

		stream->backlog.log_size = logs[i].size;
		if (!stream->rings.control)
			stream->feed.log_size = logs[i].size;
		flight->thinned_bytes += logs[i].size;
	}
	flight->thinned_code = code->feed.log_size;
	flight->replaceable_bytes = 0;
	free(logs);
	return thinned;
}

/* The work is in proportion to all that is kept, so it waits until as much again has come. */
static bool is_worth_thinning(const struct dstrace_recorder *recorder)
{
	const struct flight *flight = &recorder->flight;

	return flight->replaceable_bytes + recorder->code.feed.log_size >
	       flight->thinned_code + MAX(LEAST_TO_THIN, flight->thinned_bytes);
}

static bool pump_stream(struct dstrace_recorder *recorder, size_t index)
{
	struct stream *stream = recorder->streams.at[index];
	struct backlog *backlog = &stream->backlog;
	struct flight *flight = &recorder->flight;
	bool ended = rings_ended(&stream->rings);

	if (!backlog_collect(backlog, &stream->rings))
		return false;
	flight->newest = MAX(flight->newest, backlog->newest);
	flight->replaceable_bytes += backlog->replaceable_bytes;
	backlog->replaceable_bytes = 0;
	if (backlog->stopped)
		recorder->source.ops->end(&recorder->source);
	if (!ended)
		return true;

	if (!backlog_seal(backlog, &stream->rings, recorder->info.record_size, &stream->feed) ||
	    !array_add(&recorder->sealed, stream))
		return false;
	if (backlog->stopped || backlog->crashed)
		flight->culprit = stream;
	flight->whole_bytes += data_size(stream);
	recorder_remove_stream(recorder, index);
	rings_unmap(&stream->rings);
	return true;
}

int flight_pump(struct dstrace_recorder *recorder, struct dstrace_error *error)
{
	/* Once each log has been read again, none lacks a record that is older than this. */
	uint64_t complete = MAX(recorder->flight.newest, recorder->code.newest);
	int result = recorder_collect(recorder, error);

	if (result)
		return result;
	/* First, so that the tasks which the finish ends stay whole. */
	if (!recorder->options.buffer)
		cut_oldest(recorder);
	for (size_t i = recorder->streams.count; i--;) {
		if (!pump_stream(recorder, i))
			return dstrace_no_memory(error);
	}
	if (is_worth_thinning(recorder) && !thin(recorder, complete))
		return dstrace_no_memory(error);
	return 0;
}
