// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <stdio.h>

#include "base/error.h"
#include "live/log_moments.h"
#include "live/mapped_files.h"
#include "live/tracers.h"

void mapped_tracer_free(struct mapped_tracer *tracer)
{
	rings_unmap(&tracer->rings);
	backlog_free(&tracer->backlog);
	feed_free_moments(&tracer->feed);
	free(tracer);
}

static int add_tracer(struct dstrace_recorder *recorder, const struct dstrace_ioc_next *next,
		      struct dstrace_error *error)
{
	struct mapped_tracer *tracer = calloc(1, sizeof(*tracer));
	int result;

	if (!tracer)
		return dstrace_no_memory(error);
	result = rings_map(&tracer->rings, &recorder->source, next, error);
	if (!result && !array_add(&recorder->tracers, tracer))
		result = dstrace_no_memory(error);
	if (result) {
		mapped_tracer_free(tracer);
		return result;
	}

	tracer->tid = next->tid;
	tracer->feed.traced_cpu = next->cpu;
	tracer->feed.log_only = next->unit == DSTRACE_UNIT_NONE;
	tracer->feed.has_run = true;
	tracer->feed.is_first = !recorder->status.threads;
	recorder->status.threads += !tracer->feed.log_only;
	recorder->status.live += !tracer->feed.log_only;
	return 0;
}

/* The follower lists them itself. */
static int relist_lost_mappings(struct dstrace_recorder *recorder, struct dstrace_error *error)
{
	bool all_listed = false;
	int result = 0;

	for (size_t i = 0; i < recorder->tracers.count && !result; i++) {
		struct mapped_tracer *tracer = recorder->tracers.at[i];
		pid_t pid = tracer->backlog.lost_mappings_of ?: tracer->feed.task.pid;

		if ((tracer->feed.lost_mappings || tracer->backlog.lost_mappings_of) &&
		    !all_listed) {
			all_listed = tracer->feed.traced_cpu >= 0;
			result = code_relist(&recorder->code, all_listed ? -1 : pid, error);
		}
		tracer->feed.lost_mappings = false;
		tracer->backlog.lost_mappings_of = 0;
	}
	return result;
}

static int collect_code(struct dstrace_recorder *recorder, struct dstrace_error *error)
{
	struct merge *merge = &recorder->merge;
	int result = 0;

	merge->source_has_all_code = recorder->source.ops->next_code;
	if (merge->saves_code || (recorder->options.flags & DSTRACE_TRACE_KERNEL))
		result = code_collect(&recorder->code, &recorder->source, error);
	if (!result && merge->saves_code && merge->source_has_all_code)
		result = relist_lost_mappings(recorder, error);
	return result;
}

int recorder_collect(struct dstrace_recorder *recorder, struct dstrace_error *error)
{
	struct dstrace_ioc_next next;
	int result;

	do {
		result = recorder->source.ops->next(&recorder->source, &next, error);
		if (!result && next.id)
			result = add_tracer(recorder, &next, error);
	} while (!result && next.id);
	result = result ?: collect_code(recorder, error);
	if (result)
		return result;

	files_collect(recorder);
	recorder->status.untraced = next.missed;
	snprintf(recorder->untraced_reason, sizeof(recorder->untraced_reason), "%s",
		 next.missed_reason[0] || !next.missed ? next.missed_reason
						       : "the kernel is out of memory");
	return 0;
}

void recorder_remind(const struct dstrace_recorder *recorder)
{
	for (size_t i = 0; i < recorder->tracers.count; i++)
		rings_consume(&recorder->tracers.at[i]->rings, 0, 0);
}

void recorder_remove_tracer(struct dstrace_recorder *recorder, size_t index)
{
	recorder->status.live -= !recorder->tracers.at[index]->feed.log_only;
	recorder->tracers.at[index] = recorder->tracers.at[--recorder->tracers.count];
}
