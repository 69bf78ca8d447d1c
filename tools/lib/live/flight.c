// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * Its memory must not grow with the length of the run. So the data of ended tasks is cut down, and
 * the logs are compacted.
 */
#include <sys/param.h>

#include "base/error.h"
#include "live/flight.h"
#include "live/log_compact.h"
#include "live/mapped_files.h"
#include "live/sizes.h"
#include "live/tracers.h"

/*
 * The most data that ended tasks keep in all. Beyond it, the earliest are cut down to @last
 * branches.
 */
#define MOST_WHOLE_BYTES (64 << 20)
#define LEAST_TO_COMPACT (1 << 20)

static size_t data_size(const struct mapped_tracer *tracer)
{
	return tracer->feed.data_end - tracer->feed.position;
}

static void cut_oldest(struct dstrace_recorder *recorder)
{
	struct flight *flight = &recorder->flight;

	while (flight->whole_bytes > MOST_WHOLE_BYTES && flight->passed < recorder->sealed.count) {
		struct mapped_tracer *tracer = recorder->sealed.at[flight->passed++];

		flight->whole_bytes -= data_size(tracer);
		if (tracer != flight->spared)
			backlog_cut(&tracer->backlog, recorder_least_kept(recorder),
				    recorder->info.record_size, &tracer->feed);
	}
}

static bool compact(struct dstrace_recorder *recorder, uint64_t until)
{
	size_t count = recorder->sealed.count + recorder->tracers.count;
	struct kept_log *logs = calloc(count + 1, sizeof(*logs));
	struct flight *flight = &recorder->flight;
	struct saved_code *code = &recorder->code;
	bool compacted;

	if (!logs)
		return false;
	for (size_t i = 0; i < count; i++) {
		const struct mapped_tracer *tracer = any_tracer(recorder, i);

		logs[i] = (struct kept_log){ tracer->backlog.log, tracer->backlog.log_size,
					     tracer->rings.control ? ring_tail(&tracer->rings.data)
								   : tracer->feed.position };
	}
	logs[count] = (struct kept_log){ code->records.at, code->feed.log_size, 0 };
	compacted = compact_logs(logs, count + 1, until, recorder->source.ops->writes_journal);

	code->feed.log_size = flight->compacted_bytes = logs[count].size;
	for (size_t i = 0; i < count; i++) {
		struct mapped_tracer *tracer = any_tracer(recorder, i);

		tracer->backlog.log_size = logs[i].size;
		if (!tracer->rings.control)
			tracer->feed.log_size = logs[i].size;
		flight->compacted_bytes += logs[i].size;
	}
	flight->compacted_code = code->feed.log_size;
	flight->replaceable_bytes = 0;
	free(logs);
	return compacted;
}

/*
 * Compacting takes time in proportion to all that is kept, so it waits until the logs have doubled.
 */
static bool is_worth_compacting(const struct dstrace_recorder *recorder)
{
	const struct flight *flight = &recorder->flight;

	return flight->replaceable_bytes + recorder->code.feed.log_size >
	       flight->compacted_code + MAX(LEAST_TO_COMPACT, flight->compacted_bytes);
}

static bool pump_tracer(struct dstrace_recorder *recorder, size_t index)
{
	struct mapped_tracer *tracer = recorder->tracers.at[index];
	struct backlog *backlog = &tracer->backlog;
	struct flight *flight = &recorder->flight;
	bool ended = rings_ended(&tracer->rings);

	if (!backlog_collect(backlog, &tracer->rings))
		return false;
	files_notice(recorder, backlog->log + backlog->log_size - backlog->new_size,
		     backlog->new_size);
	flight->newest = MAX(flight->newest, backlog->newest);
	flight->replaceable_bytes += backlog->replaceable_bytes;
	backlog->replaceable_bytes = 0;
	if (backlog->stopped)
		recorder->source.ops->end(&recorder->source);
	if (!ended)
		return true;

	if (!backlog_seal(backlog, &tracer->rings, recorder->info.record_size, &tracer->feed) ||
	    !array_add(&recorder->sealed, tracer))
		return false;
	if (backlog->stopped || backlog->crashed)
		flight->spared = tracer;
	flight->whole_bytes += data_size(tracer);
	recorder_remove_tracer(recorder, index);
	rings_unmap(&tracer->rings);
	return true;
}

int flight_pump(struct dstrace_recorder *recorder, struct dstrace_error *error)
{
	/* Once each log has been read again, none lacks a record that is older than this. */
	uint64_t complete = MAX(recorder->flight.newest, recorder->code.newest);
	int result = recorder_collect(recorder, error);

	if (result)
		return result;
	/*
	 * Before the new ends are seen, so that tasks which the last pump ends keep all their data.
	 */
	if (!recorder->options.buffer)
		cut_oldest(recorder);
	for (size_t i = recorder->tracers.count; i--;) {
		if (!pump_tracer(recorder, i))
			return dstrace_no_memory(error);
	}
	if (is_worth_compacting(recorder) && !compact(recorder, complete))
		return dstrace_no_memory(error);
	return 0;
}
