// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <stdio.h>

#include "base/error.h"
#include "live/mapped_files.h"
#include "live/tracers.h"

void mapped_tracer_free(struct mapped_tracer *tracer)
{
	rings_unmap(&tracer->rings);
	backlog_free(&tracer->backlog);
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
	recorder->status.threads += !tracer->feed.log_only;
	recorder->status.live += !tracer->feed.log_only;
	return 0;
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
	if (!result && recorder->merge.saves_code)
		result = code_collect(&recorder->code, &recorder->source, error);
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
