// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <stdio.h>

#include "base/error.h"
#include "base/log.h"
#include "base/loss.h"
#include "live/log_events.h"
#include "live/log_moments.h"
#include "perf_write/save_generated.h"
#include "perf_write/save_memory.h"
#include "perf_write/writer.h"

static const enum dstrace_sched in_reasons[] = {
	[DSTRACE_IN_STARTED] = DSTRACE_SCHED_IN_RESUMED,
	[DSTRACE_IN_NEW] = DSTRACE_SCHED_IN_NEW,
	[DSTRACE_IN_WOKEN] = DSTRACE_SCHED_IN_WOKEN,
	[DSTRACE_IN_RESUMED] = DSTRACE_SCHED_IN_RESUMED,
	[DSTRACE_IN_SCHEDULED] = DSTRACE_SCHED_IN_SCHEDULED,
};

static const enum dstrace_sched out_reasons[] = {
	[DSTRACE_OUT_BLOCKED] = DSTRACE_SCHED_OUT_BLOCKED,
	[DSTRACE_OUT_PREEMPTED] = DSTRACE_SCHED_OUT_PREEMPTED,
	[DSTRACE_OUT_PAGE_FAULT] = DSTRACE_SCHED_OUT_PAGE_FAULT,
	[DSTRACE_OUT_PAUSED] = DSTRACE_SCHED_OUT_PAUSED,
	[DSTRACE_OUT_EXITED] = DSTRACE_SCHED_OUT_EXITED,
};

/* A reason from a later module counts as the table's first entry. */
#define LOOK_UP(table, index) ((table)[(index) < ARRAY_SIZE(table) ? (index) : 0])

/* perf sorts by time alone, so each event gets a time of its own. */
struct dstrace_origin merge_origin(struct merge *merge, const struct dstrace_origin *task,
				   uint64_t time)
{
	struct dstrace_origin at = *task;

	merge->time = time > merge->time ? time : merge->time + 1;
	at.size = sizeof(at);
	at.time = merge->time;
	return at;
}

static int write_gap(struct merge *merge, const struct dstrace_origin *at, enum dstrace_loss reason,
		     uint64_t lost)
{
	merge->status->gaps += loss_is_counted(reason);
	if (reason == DSTRACE_LOSS_STOPPED && !merge->status->stopped_tid)
		merge->status->stopped_tid = at->tid ?: -1;
	return dstrace_writer_gap(merge->writer, at, reason, lost, merge->error);
}

static int write_name(struct merge *merge, const struct dstrace_origin *at, const char field[16],
		      bool exec)
{
	char name[17];

	snprintf(name, sizeof(name), "%.16s", field);
	return dstrace_writer_comm(merge->writer, at, name, exec, merge->error);
}

static int on_begin(struct merge *merge, struct feed *feed, const struct dstrace_origin *at,
		    const struct dstrace_log_begin *begin)
{
	if (feed->traced_cpu >= 0)
		return 0;
	for (size_t i = 0; i < merge->unseen.count; i++) {
		if (merge->unseen.at[i].tid == at->tid) {
			merge->unseen.at[i] = merge->unseen.at[--merge->unseen.count];
			feed->has_run = false;
			return 0;
		}
	}
	return write_name(merge, at, begin->name, false);
}

static int on_end(struct merge *merge, const struct dstrace_origin *at,
		  enum dstrace_end_reason reason)
{
	if (reason == DSTRACE_END_UNTRACEABLE)
		return dstrace_writer_gap(merge->writer, at, DSTRACE_LOSS_UNTRACED, 0,
					  merge->error);
	if (reason == DSTRACE_END_PRIVILEGED) {
		merge->status->privileged++;
		return dstrace_writer_gap(merge->writer, at, DSTRACE_LOSS_PRIVILEGED, 0,
					  merge->error);
	}
	return 0;
}

/* One such gap is enough to tell why a recording is empty. */
static int note_missed_start(struct merge *merge, struct feed *feed,
			     const struct dstrace_log_header *record)
{
	struct dstrace_origin at;

	if (!merge->status->awaits_start || !feed->is_first ||
	    (record->type != DSTRACE_LOG_EXIT && record->type != DSTRACE_LOG_END))
		return 0;
	feed->is_first = false;
	at = merge_origin(merge, &feed->task, record->time);
	return write_gap(merge, &at, DSTRACE_LOSS_UNSTARTED, 0);
}

static int on_switch_in(struct merge *merge, struct feed *feed, const struct dstrace_origin *at,
			const struct dstrace_log_reason *in)
{
	enum dstrace_sched reason =
		feed->has_run ? LOOK_UP(in_reasons, in->reason) : DSTRACE_SCHED_IN_NEW;

	feed->has_run = true;
	return dstrace_writer_switch(merge->writer, at, reason, in->value, merge->error);
}

static int on_switch_out(struct merge *merge, struct feed *feed, const struct dstrace_origin *at,
			 const struct dstrace_log_reason *out)
{
	int result = dstrace_writer_switch(merge->writer, at, LOOK_UP(out_reasons, out->reason), 0,
					   merge->error);

	/* A CPU's trace follows a task past its EXIT record, to this last switch. */
	if (!result && feed->traced_cpu >= 0 && out->reason == DSTRACE_OUT_EXITED && at->tid > 0) {
		struct dstrace_origin end = merge_origin(merge, at, at->time);

		result = dstrace_writer_exit(merge->writer, &end, merge->error);
	}
	return result;
}

static int on_map(struct merge *merge, const struct dstrace_origin *at,
		  const struct dstrace_log_map *map)
{
	struct dstrace_writer_mapping mapping = logged_mapping(map);

	return dstrace_writer_mmap(merge->writer, at, &mapping, merge->error);
}

/* What was mapped before may have been replaced, and PT must not be decoded with it. */
static int on_gap(struct merge *merge, struct feed *feed, const struct dstrace_origin *at,
		  const struct dstrace_log_reason *gap)
{
	struct dstrace_origin whose = *at;
	int result;

	if (gap->reason == DSTRACE_GAP_STOPPED)
		merge_stop(merge, feed, at);
	result = write_gap(merge, at, loss_of_gap(gap->reason), gap->value);
	if (gap->reason != DSTRACE_GAP_LOG_FULL || !merge->saves_code)
		return result;
	if (feed->traced_cpu >= 0)
		whose.pid = whose.tid = -1;
	save_code_range(&merge->writer->sink, &whose, NOTE_MAPPINGS_LOST, 0, 0);
	/* With no count, the module was blind, and has missed writes to code too. */
	if (!gap->value)
		save_code_range(&merge->writer->sink, at, NOTE_CODE_LOST, 0, 0);
	feed->lost_mappings = true;
	return result;
}

/* A failure stays in the sink, for the next write to report. */
static void on_code_change(struct merge *merge, const struct code_record *code)
{
	static const enum code_note_kind notes[] = {
		[DSTRACE_CODE_DOUBT] = NOTE_CODE_DOUBT,
		[DSTRACE_CODE_GONE] = NOTE_CODE_GONE,
		[DSTRACE_CODE_LOST] = NOTE_CODE_LOST,
		[DSTRACE_CODE_LOADED] = NOTE_KERNEL_LOADED,
	};
	struct dstrace_origin at = { .pid = code->header.pid, .tid = code->header.tid, .cpu = -1 };
	struct sink *sink = &merge->writer->sink;

	at = merge_origin(merge, &at, code->header.time);
	/* A page that changes unannounced has been in doubt for long. A translator sees it at once.
	 */
	if (merge->encoded && (code->kind == DSTRACE_CODE_COPY || code->kind == DSTRACE_CODE_GONE))
		save_code_range(sink, &at, NOTE_CODE_DOUBT, code->address, CODE_PAGE_SIZE);
	if (code->kind == DSTRACE_CODE_COPY)
		save_code_version(sink, &at, code->address, code->bytes);
	else if (code->kind == DSTRACE_CODE_NAMED || code->kind == DSTRACE_CODE_RETIRED)
		save_generated_symbol(sink, &at, code->address, code->length,
				      code->kind == DSTRACE_CODE_NAMED ? code->bytes : NULL);
	else if (code->kind < ARRAY_SIZE(notes) && notes[code->kind])
		save_code_range(sink, &at, notes[code->kind], code->address, code->length);
}

static int on_fork(struct merge *merge, struct feed *feed, const struct dstrace_origin *at,
		   const struct dstrace_log_fork *fork)
{
	struct dstrace_origin child = *at;

	child.pid = fork->child_pid;
	child.tid = fork->child_tid;
	if (feed->traced_cpu < 0 &&
	    !array_add(&merge->unseen, ((struct forked_task){ child.pid, child.tid })))
		return dstrace_no_memory(merge->error);
	return dstrace_writer_fork(merge->writer, &child, at->pid, at->tid, merge->error);
}

/* A thread that calls exec takes the id of its process, so its old id is written as exited. */
static int change_task(struct merge *merge, struct feed *feed,
		       const struct dstrace_log_header *record)
{
	struct dstrace_origin before = feed->task;

	feed->task.cpu = record->cpu;
	/* A task has lost its ids by the time of its last switch. */
	if (record->tid == -1 && (feed->traced_cpu < 0 || record->type == DSTRACE_LOG_SWITCH_OUT))
		return 0;
	feed->task.pid = record->pid;
	feed->task.tid = record->tid;

	if (feed->traced_cpu >= 0 || before.tid <= 0 || before.tid == record->tid)
		return 0;
	before = merge_origin(merge, &before, record->time);
	return dstrace_writer_exit(merge->writer, &before, merge->error);
}

int merge_event(struct merge *merge, struct feed *feed, const struct dstrace_log_header *record)
{
	const struct dstrace_log_reason *reason = (const void *)record;
	const struct dstrace_log_name *name = (const void *)record;
	const struct code_record *code = (const void *)record;
	struct dstrace_origin at;
	int result;

	/* It is about a process, or the kernel, and says nothing of whose data comes next. */
	if (record->type == LOG_CODE_CHANGE) {
		on_code_change(merge, code);
		return 0;
	}
	if (record->type == DSTRACE_LOG_STACK)
		return merge_stack(merge, feed, (const void *)record);
	result = change_task(merge, feed, record) ?: note_missed_start(merge, feed, record);
	if (result)
		return result;
	at = merge_origin(merge, &feed->task, record->time);

	switch (record->type) {
	case DSTRACE_LOG_BEGIN:
		return on_begin(merge, feed, &at, (const void *)record);
	case DSTRACE_LOG_END:
		merge_held_faults(merge, feed);
		return on_end(merge, &at, reason->reason);
	case LOG_CODE:
		return dstrace_writer_code(merge->writer, &at, code->address, code->bytes,
					   sizeof(code->bytes), merge->error);
	case DSTRACE_LOG_SWITCH_IN:
		return on_switch_in(merge, feed, &at, reason);
	case DSTRACE_LOG_SWITCH_OUT:
		return on_switch_out(merge, feed, &at, reason);
	case DSTRACE_LOG_GAP:
		return on_gap(merge, feed, &at, reason);
	case DSTRACE_LOG_MAP:
		return on_map(merge, &at, (const void *)record);
	case DSTRACE_LOG_EXEC:
	case DSTRACE_LOG_RENAME:
		at.tid = name->tid;
		return write_name(merge, &at, name->name, record->type == DSTRACE_LOG_EXEC);
	case DSTRACE_LOG_FORK:
		return on_fork(merge, feed, &at, (const void *)record);
	case DSTRACE_LOG_EXIT:
		if (feed->traced_cpu >= 0 && !feed->log_only)
			return 0;
		return dstrace_writer_exit(merge->writer, &at, merge->error);
	case DSTRACE_LOG_MOMENT:
		return merge_moment(merge, feed, &at, (const void *)record);
	case DSTRACE_LOG_REACHED:
		merge->status->started_tid = at.tid;
		merge->status->awaits_start = 0;
		return 0;
	case DSTRACE_LOG_FATAL:
		merge_fatal(merge, feed, &at, (const void *)record);
		merge->status->fatal_pid = at.pid;
		merge->status->fatal_tid = at.tid;
		merge->status->fatal_signal = ((const struct dstrace_log_fatal *)record)->signal;
		merge->status->fatal_ip = ((const struct dstrace_log_fatal *)record)->ip;
		return 0;
	default:
		return 0;
	}
}

int merge_untraced(struct merge *merge)
{
	int result = 0;

	for (size_t i = 0; i < merge->unseen.count && !result; i++) {
		struct forked_task task = merge->unseen.at[i];
		struct dstrace_origin at = { .pid = task.pid, .tid = task.tid, .cpu = -1 };

		at = merge_origin(merge, &at, 0);
		result = dstrace_writer_gap(merge->writer, &at, DSTRACE_LOSS_UNTRACED, 0,
					    merge->error);
	}
	return result;
}
