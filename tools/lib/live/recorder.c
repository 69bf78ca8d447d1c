// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>
#include <sys/param.h>

#include "base/error.h"
#include "live/flight.h"
#include "live/flight_fit.h"
#include "live/log_events.h"
#include "live/ranges.h"
#include "live/recorder.h"
#include "live/sizes.h"
#include "live/tracers.h"
#include "live/triggers.h"
#include "perf_write/writer.h"

static int copy_options(struct dstrace_recorder *recorder,
			const struct dstrace_recorder_options *options, struct dstrace_error *error)
{
	const struct dstrace_file_watcher **watcher = &recorder->options.watcher;
	int result =
		dstrace_copy_struct(&recorder->options, sizeof(recorder->options), options, error);

	if (!result && *watcher)
		result = dstrace_copy_struct(&recorder->watcher, sizeof(recorder->watcher),
					     *watcher, error);
	*watcher = &recorder->watcher;
	return result;
}

int recorder_create(const struct dstrace_recorder_options *options,
		    struct dstrace_recorder **created, struct dstrace_error *error)
{
	struct dstrace_recorder *recorder = calloc(1, sizeof(*recorder));

	*created = recorder;
	if (!recorder)
		return dstrace_no_memory(error);
	recorder->status.size = sizeof(recorder->status);
	recorder->status.untraced_reason = recorder->untraced_reason;
	recorder->merge.status = &recorder->status;
	return copy_options(recorder, options, error)
		       ?: source_open_for(&recorder->source, &recorder->options, error);
}

int recorder_prepare(struct dstrace_recorder *recorder, struct dstrace_error *error)
{
	const struct source *source = &recorder->source;
	struct dstrace_ioc_attach request;
	int result;

	recorder->needs = recorder_ring_needs(recorder);
	recorder->merge.record_size = recorder->info.record_size;
	recorder->merge.is_flight = recorder->options.last;
	if (source->ops->writes_journal) {
		recorder->merge.encoded = malloc(PT_ENCODED_MAX);
		if (!recorder->merge.encoded)
			return dstrace_no_memory(error);
	}
	recorder->merge.saves_code = recorder->settings.flags & DSTRACE_F_SAVE_CODE;
	recorder->merge.data_maps = recorder->settings.flags & DSTRACE_F_DATA_MAPS;
	result = triggers_check(recorder, error) ?: recorder_check_sizes(recorder, error);
	if (result || !source->ops->begin)
		return result;
	request = recorder_request(recorder, 1);
	return source->ops->begin(source, recorder->backend, &request, error);
}

void dstrace_recorder_close(struct dstrace_recorder *recorder)
{
	if (!recorder)
		return;
	for (size_t i = 0; i < recorder->tracers.count; i++)
		mapped_tracer_free(recorder->tracers.at[i]);
	for (size_t i = 0; i < recorder->sealed.count; i++)
		mapped_tracer_free(recorder->sealed.at[i]);
	source_close(&recorder->source);
	ranges_close(&recorder->settings);
	free(recorder->code.records.at);
	free(recorder->tracers.at);
	free(recorder->sealed.at);
	free(recorder->merge.unseen.at);
	free(recorder->merge.inner_ids.at);
	free(recorder->merge.encoded);
	free(recorder);
}

void dstrace_recorder_describe(const struct dstrace_recorder *recorder,
			       struct dstrace_writer_options *options)
{
	struct dstrace_writer_options ours = {};
	size_t size = MIN(options->size, sizeof(ours));

	/* The caller's other fields keep their values, also those of later versions. */
	memcpy(&ours, options, size);
	ours.kind = recorder->backend->kind;
	ours.flags = recorder->options.flags & ~DSTRACE_TRACE_PERF_EVENT;
	ours.cpu_family = recorder->info.family;
	ours.cpu_model = recorder->info.model;
	ours.cpu_stepping = recorder->info.stepping;
	recorder->backend->record->describe_setup(&recorder->options, &recorder->info,
						  &recorder->settings, &ours);
	memcpy(options, &ours, size);
}

int dstrace_recorder_fd(const struct dstrace_recorder *recorder)
{
	return recorder->source.fd;
}

const struct dstrace_recorder_status *
dstrace_recorder_status(const struct dstrace_recorder *recorder)
{
	return &recorder->status;
}

static int merge_tracers(struct dstrace_recorder *recorder, struct mapped_tracer *const *tracers,
			 size_t count, uint64_t until)
{
	struct dstrace_writer *writer = recorder->merge.writer;
	struct feed **feeds = calloc(count + 1, sizeof(struct feed *));
	int result;

	if (!feeds)
		return dstrace_no_memory(recorder->merge.error);
	for (size_t i = 0; i < count; i++)
		feeds[i] = &tracers[i]->feed;
	feeds[count] = &recorder->code.feed;
	writer->pumped = true;
	result = merge_feeds(&recorder->merge, feeds, count + 1, until);
	free(feeds);
	recorder->status.records -= writer->records_lost;
	recorder->status.gaps -= MIN(writer->gaps_lost, recorder->status.gaps);
	writer->records_lost = writer->gaps_lost = 0;
	recorder->status.no_room = writer->out_of_room;
	return result;
}

/* Returns the time of the newest record. */
static uint64_t fill_log(struct mapped_tracer *tracer)
{
	struct feed *feed = &tracer->feed;
	uint64_t tail = ring_tail(&tracer->rings.log), newest = 0;

	tracer->ended = rings_ended(&tracer->rings);
	tracer->log_head = ring_head(&tracer->rings.log);
	feed->log = ring_at(&tracer->rings.log, tail);
	feed->log_size = tracer->log_head - tail;
	feed->data = ring_at(&tracer->rings.data, feed->position);

	for (size_t at = 0; at < feed->log_size; at += log_record(feed->log, at)->size) {
		if (newest < log_record(feed->log, at)->time)
			newest = log_record(feed->log, at)->time;
	}
	return newest;
}

static bool is_behind(const struct dstrace_recorder *recorder)
{
	for (size_t i = 0; i < recorder->tracers.count; i++) {
		const struct mapped_tracer *tracer = recorder->tracers.at[i];

		if (tracer->feed.data_end - tracer->feed.position > tracer->rings.data.size / 4 * 3)
			return true;
	}
	return false;
}

/*
 * The rings cannot all be read at one instant, and a branch must not be written before the mapping
 * that it needs. With a single pass this could happen:
 *
 *    we read the log of thread A
 *    A maps a library, and logs that
 *    thread B runs the library
 *    we read B's data, and write it without the mapping
 *
 * So take the heads of the data rings first. Then take the newest time in any log, and read the
 * logs again: they are now complete up to that time, and hold every mapping that the data needs.
 */
static int pump_streaming(struct dstrace_recorder *recorder, struct dstrace_error *error)
{
	uint64_t until;
	int result;

	for (size_t i = 0; i < recorder->tracers.count; i++)
		recorder->tracers.at[i]->feed.data_end =
			ring_head(&recorder->tracers.at[i]->rings.data);
	store_keep_up(&recorder->merge.writer->sink.store, is_behind(recorder));
	result = recorder_collect(recorder, error);
	until = recorder->code.newest;
	for (size_t i = 0; i < recorder->tracers.count; i++) {
		uint64_t newest = fill_log(recorder->tracers.at[i]);

		until = newest > until ? newest : until;
	}
	result = result ?: recorder_collect(recorder, error);
	for (size_t i = 0; i < recorder->tracers.count; i++)
		fill_log(recorder->tracers.at[i]);

	result = result
			 ?: merge_tracers(recorder, recorder->tracers.at, recorder->tracers.count,
					  until);
	for (size_t i = recorder->tracers.count; !result && i--;) {
		struct mapped_tracer *tracer = recorder->tracers.at[i];

		rings_consume(&tracer->rings, tracer->feed.position,
			      tracer->log_head - tracer->feed.log_size);
		if (tracer->ended && !tracer->feed.log_size) {
			recorder_remove_tracer(recorder, i);
			mapped_tracer_free(tracer);
		}
	}
	if (recorder->status.stopped_tid || recorder->status.no_room)
		recorder->source.ops->end(&recorder->source);
	return result ?: dstrace_writer_flush(recorder->merge.writer, error);
}

int dstrace_recorder_pump(struct dstrace_recorder *recorder, struct dstrace_writer *writer,
			  struct dstrace_error *error)
{
	recorder->merge.writer = writer;
	recorder->merge.error = error;
	return recorder->options.last ? flight_pump(recorder, error)
				      : pump_streaming(recorder, error);
}

int dstrace_recorder_finish(struct dstrace_recorder *recorder, struct dstrace_writer *writer,
			    struct dstrace_error *error)
{
	int result;

	/* A source may hold more than fits in its rings at once. */
	do {
		recorder->source.ops->end(&recorder->source);
		result = dstrace_recorder_pump(recorder, writer, error);
	} while (!result && recorder->tracers.count);
	/* The merge consumes the feeds, so a later pump must not cut them down. */
	recorder->flight = (struct flight){ .passed = recorder->sealed.count };
	if (!result && recorder->options.last)
		flight_fit(recorder, writer);
	if (!result)
		result = merge_tracers(recorder, recorder->sealed.at, recorder->sealed.count,
				       UINT64_MAX);
	if (recorder->status.awaits_start)
		recorder->status.start_hits = recorder->source.ops->start_hits(&recorder->source);
	if (!result && recorder->status.untraced)
		result = merge_untraced(&recorder->merge);
	return result;
}
