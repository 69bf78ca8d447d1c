// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <sys/param.h>

#include "live/flight_fit.h"
#include "live/journals.h"
#include "perf_write/writer.h"

/* What a record of a log may add to the file, with the chunk that it ends, beyond its own size. */
#define BYTES_PER_LOG_RECORD 400

/* The images that the writer saves when they are first mapped. */
#define VDSO_BYTES (32 << 10)

/* The guess for the logs is high, so they never get more than the rest of the room. */
#define LEAST_DATA_SHARE 4

struct need {
	uint64_t data;
	uint64_t logs;
	uint64_t longest; /* of the tracers' data, as it is in memory */
};

static void add_need(struct need *need, const struct merge *merge, const struct feed *feed,
		     bool closely)
{
	uint64_t size = feed->data_end - feed->position;

	if (closely && merge->encoded)
		need->data += journal_estimate(merge, feed);
	else
		need->data += writer_estimate(merge->writer, closely ? feed->data : NULL, size);
	need->longest = MAX(need->longest, size);
	need->logs += feed->log_size;
	for (size_t at = 0; at < feed->log_size; at += log_record(feed->log, at)->size)
		need->logs += BYTES_PER_LOG_RECORD;
}

/* Returns the part of the data that there is room for, which is 1 or more if all fits. */
static double measure(const struct dstrace_recorder *recorder, struct dstrace_writer *writer,
		      bool closely, uint64_t *longest)
{
	struct need need = { .logs = VDSO_BYTES };
	uint64_t room;

	add_need(&need, &recorder->merge, &recorder->code.feed, closely);
	for (size_t i = 0; i < recorder->sealed.count; i++)
		add_need(&need, &recorder->merge, &recorder->sealed.at[i]->feed, closely);
	room = writer_room(writer, need.data + need.logs);
	*longest = need.longest;
	room = MAX(room - MIN(room, need.logs), room / LEAST_DATA_SHARE);
	return need.data ? (double)room / need.data : 1;
}

void flight_fit(struct dstrace_recorder *recorder, struct dstrace_writer *writer)
{
	size_t record_size = recorder->info.record_size;
	uint64_t longest;
	double part;

	if (measure(recorder, writer, false, &longest) >= 1)
		return;
	while ((part = measure(recorder, writer, true, &longest)) < 1 && longest > record_size) {
		uint64_t records = longest / record_size;
		size_t kept = MAX((uint64_t)(0.95 * part * records), 1) * record_size;
		bool cut = false;

		writer_note_shortage(writer);
		for (size_t i = 0; i < recorder->sealed.count; i++) {
			struct mapped_tracer *tracer = recorder->sealed.at[i];
			uint64_t before = tracer->feed.position;

			backlog_cut(&tracer->backlog, kept, record_size, &tracer->feed);
			cut |= tracer->feed.position != before;
		}
		if (!cut)
			break;
	}
}
