// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>
#include <sys/param.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include <dstrace/trace.h>

#include "base/procfs.h"
#include "follower/aux.h"
#include "follower/mappings.h"
#include "follower/report.h"
#include "follower/translate.h"

struct task_body {
	uint32_t pid, parent_pid;
	uint32_t tid, parent_tid;
};

struct comm_body {
	uint32_t pid, tid;
	char name[];
};

struct lost_body {
	uint64_t id, count;
};

static void on_switch_in(struct task *task)
{
	uint64_t since = task->ready_since;

	task->on_cpu = true;
	task->ready_since = 0;
	report_reason(task, DSTRACE_LOG_SWITCH_IN, since ? DSTRACE_IN_RESUMED : DSTRACE_IN_WOKEN,
		      since ? follower.time - since : 0);
}

static void on_switch_out(struct task *task, const struct queued *record)
{
	enum dstrace_out_reason reason = DSTRACE_OUT_BLOCKED;
	const struct queued *next = record->next;

	/*
	 * The kernel stops the hardware after it has written the switch, so the AUX record comes
	 * next.
	 */
	if (next && next->header.type == PERF_RECORD_AUX) {
		aux_take(task, (const void *)next->body);
		next = next->next;
	}
	if (record->header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
		reason = DSTRACE_OUT_PREEMPTED;
	else if (!next && task->waits)
		reason = task->status >> 16 == PTRACE_EVENT_EXIT ? DSTRACE_OUT_EXITED
								 : DSTRACE_OUT_PAUSED;
	task->on_cpu = false;
	task->sleeps += reason == DSTRACE_OUT_BLOCKED;
	task->ready_since = reason == DSTRACE_OUT_BLOCKED ? 0 : follower.time;
	report_reason(task, DSTRACE_LOG_SWITCH_OUT, reason, 0);
}

/* The counter can overflow in user mode, and its record be of the kernel. */
static void on_sample(struct task *task, const struct queued *record)
{
	const struct sample_body *body = (const void *)record->body;
	struct dstrace_sample sample = {
		.ip = body->ip,
		.address = (int64_t)body->address < 0 ? 0 : body->address,
		.latency = body->weight,
		.data_source = body->data_source,
		.time = body->time,
		.flags = record->header.misc & PERF_RECORD_MISC_EXACT_IP ? DSTRACE_SAMPLE_EXACT : 0,
		.register_mask = (1U << DSTRACE_REG_COUNT) - 1,
	};

	if ((int64_t)sample.ip <= 0 || !body->abi)
		return;
	memcpy(sample.registers, body + 1, sizeof(sample.registers));
	if ((int64_t)sample.registers[DSTRACE_REG_IP] >= 0)
		report_data(task, &sample, sizeof(sample));
}

static void on_fork(struct task *parent, const struct task_body *body)
{
	struct dstrace_log_fork fork = { LOG_HEADER(DSTRACE_LOG_FORK, fork), body->pid, body->tid };
	struct task *child = task_find(body->tid);

	if (!child && read_status_number(body->tid, "TracerPid:") <= 0) {
		if (thread_is_io_worker(body->tid))
			return;
		report_missed("it was made with CLONE_UNTRACED, and only the module follows that");
	} else {
		child = task_get(body->tid);
	}
	report_record(parent, &fork.header);
	if (!child || child->process)
		return;
	if (body->pid == body->parent_pid) {
		child->process = parent->process;
		child->process->users++;
	} else {
		child->process = need(process_new(body->pid, parent->process));
	}
}

static void on_comm(struct task *task, const struct queued *record)
{
	const struct comm_body *body = (const void *)record->body;

	if (record->header.misc & PERF_RECORD_MISC_COMM_EXEC)
		task->in_exec = true;
	else if (!task->in_exec)
		report_name(task, DSTRACE_LOG_RENAME, body->tid, body->name);
}

/*
 * Mappings may have been lost. So they are read from /proc, and unsent trace of the process is
 * dropped.
 */
static void on_lost_sideband(struct task *task, const struct lost_body *lost)
{
	report_gap(task, DSTRACE_GAP_LOG_FULL, lost->count);
	if (task->in_exec)
		return;
	mappings_read(task, true);
	for (size_t i = 0; i < follower.tasks.count; i++) {
		struct task *thread = follower.tasks.at[i];

		if (thread->process != task->process || !thread->events.aux)
			continue;
		if (task->process->has_guest)
			aux_mute(thread, GAP_GUEST);
		aux_restart(thread, GAP_REMAPPED);
	}
}

/* False if it must wait for later records. */
static bool take_sideband(struct task *task, const struct queued *record)
{
	switch (record->header.type) {
	case PERF_RECORD_MMAP2:
		return task->in_exec || mappings_take(record);
	case PERF_RECORD_COMM:
		on_comm(task, record);
		break;
	case PERF_RECORD_FORK:
		on_fork(task, (const void *)record->body);
		break;
	case PERF_RECORD_EXIT:
		task->cut_off = true;
		break;
	case PERF_RECORD_LOST:
		on_lost_sideband(task, (const void *)record->body);
		break;
	default:
		break;
	}
	return true;
}

static void take_trace_record(struct task *task, const struct queued *record)
{
	switch (record->header.type) {
	case PERF_RECORD_ITRACE_START:
		task->on_cpu = true;
		break;
	case PERF_RECORD_AUX:
		aux_take(task, (const void *)record->body);
		break;
	case PERF_RECORD_SAMPLE:
		on_sample(task, record);
		break;
	case PERF_RECORD_SWITCH:
		if (record->header.misc & PERF_RECORD_MISC_SWITCH_OUT)
			on_switch_out(task, record);
		else
			on_switch_in(task);
		break;
	case PERF_RECORD_LOST:
		aux_restart(task, DSTRACE_GAP_RING_FULL);
		break;
	case PERF_RECORD_LOST_SAMPLES:
		report_gap(task, DSTRACE_GAP_OVERFLOW, record->body[0]);
		break;
	case PERF_RECORD_THROTTLE:
		report_gap(task, DSTRACE_GAP_THROTTLED, 0);
		break;
	default:
		break;
	}
}

bool translate_records(uint64_t time)
{
	const struct queued *record;

	queue_collect();
	while ((record = queue_peek(0)) && record->time <= time) {
		follower.time = MAX(follower.time, record->time);
		record->task->cpu = record->cpu;
		if (!record->is_sideband)
			take_trace_record(record->task, record);
		else if (!take_sideband(record->task, record))
			return false;
		queue_pop(record);
	}
	follower.time = MAX(follower.time, time);
	return true;
}
