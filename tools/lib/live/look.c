// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * A thread that is at rest is not woken: the source has its registers, and its stack is read from
 * here. That is valid if it has not moved meanwhile. Any other thread is asked to log its own
 * state.
 */
#include <poll.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/table.h"
#include "capture/remote.h"
#include "live/log_events.h"
#include "live/tracers.h"

#define PATIENCE_NS	    5000000000
#define RUNNING_PATIENCE_NS (12 * PATIENCE_NS)
#define NAP_MS		    2

struct subject {
	uint32_t id; /* of its tracer */
	bool asked;
	bool woken;
	bool done;
	bool at_rest; /* with @moment */
	struct dstrace_log_moment moment;
};

struct look {
	struct dstrace_recorder *recorder;
	uint64_t started;
	struct table subjects;		  /* by id */
	struct dstrace_log_header header; /* for each of @stack */
	struct backlog stack;
	bool lacks_memory;
};

static void keep_piece(void *context, struct dstrace_log_header *piece)
{
	struct look *look = context;
	uint16_t size = piece->size;

	*piece = look->header;
	piece->type = DSTRACE_LOG_STACK;
	piece->size = size;
	look->lacks_memory |= !backlog_add(&look->stack, piece);
}

static void read_stack(struct look *look, struct dstrace_log_moment *moment)
{
	look->stack.log_size = 0;
	look->header = moment->header;
	if (!moment->stack_top)
		moment->stack_top = remote_stack_top(moment->header.tid);
	if (moment->register_mask & 1 << DSTRACE_REG_SP)
		capture_remote(moment->header.tid, moment, keep_piece, look);
}

/* After all that has been pumped of the tracer. */
static int add_moment(struct look *look, struct mapped_tracer *tracer,
		      struct dstrace_log_moment *moment)
{
	struct dstrace_recorder *recorder = look->recorder;
	struct backlog *records = &look->stack;
	int result = 0;

	if (look->lacks_memory || !backlog_add(records, &moment->header))
		return dstrace_no_memory(recorder->merge.error);
	for (size_t at = 0; at < records->log_size && !result;) {
		const struct dstrace_log_header *record = log_record(records->log, at);

		if (!recorder->options.last)
			result = merge_event(&recorder->merge, &tracer->feed, record);
		else if (!backlog_add(&tracer->backlog, record))
			result = dstrace_no_memory(recorder->merge.error);
		at += record->size;
	}
	return result;
}

static bool tell(struct look *look, const struct subject *subject, enum look_request request)
{
	const struct source *source = &look->recorder->source;

	return source->ops->look(source, subject->id, request);
}

static bool peek(struct look *look, uint32_t id, struct dstrace_log_moment *moment)
{
	const struct source *source = &look->recorder->source;

	return source->ops->peek && source->ops->peek(source, id, moment);
}

static bool has_stayed(struct look *look, const struct subject *subject)
{
	const struct dstrace_log_moment *before = &subject->moment;
	struct dstrace_log_moment now;

	return peek(look, subject->id, &now) && now.header.position == before->header.position &&
	       !memcmp(now.registers, before->registers, sizeof(now.registers));
}

static pid_t tid_of(const struct mapped_tracer *tracer)
{
	return tracer->backlog.tid ?: tracer->feed.task.tid ?: tracer->tid;
}

/* Under emulation, /proc has the translator's registers. */
static int give_up(struct look *look, struct mapped_tracer *tracer, struct subject *subject)
{
	struct dstrace_log_moment moment = {
		.header = { .type = DSTRACE_LOG_MOMENT,
			    .size = sizeof(moment),
			    .cpu = -1,
			    .pid = read_status_number(tid_of(tracer), "Tgid:"),
			    .tid = tid_of(tracer),
			    .time = clock_in_ns(CLOCK_MONOTONIC),
			    .position = ring_head(&tracer->rings.data) },
		.occasion = DSTRACE_AT_LOOK,
	};

	subject->done = true;
	tell(look, subject, LOOK_WITHDRAW);
	if (moment.header.pid <= 0 || thread_is_dead(moment.header.tid))
		return 0;
	if (!look->recorder->source.ops->writes_journal)
		remote_blocked_call(moment.header.tid, &moment);
	read_stack(look, &moment);
	return add_moment(look, tracer, &moment);
}

/* One that can run will answer, however busy the machine is. */
static bool is_hopeless(const struct look *look, const struct mapped_tracer *tracer,
			const struct subject *subject)
{
	uint64_t waited = clock_in_ns(CLOCK_MONOTONIC) - look->started;
	char state = remote_state(tid_of(tracer));

	return waited > (state == 'R' ? RUNNING_PATIENCE_NS : PATIENCE_NS) ||
	       (state == 'T' && !subject->at_rest);
}

static int advance(struct look *look, struct mapped_tracer *tracer, struct subject *subject)
{
	if (subject->at_rest && !subject->woken) {
		read_stack(look, &subject->moment);
		if (!look->stack.log_size && tell(look, subject, LOOK_WAKE)) {
			subject->asked = subject->woken = true;
		} else if (has_stayed(look, subject) &&
			   (!subject->asked || tell(look, subject, LOOK_WITHDRAW))) {
			subject->done = true;
			return add_moment(look, tracer, &subject->moment);
		}
	}
	if (!subject->asked)
		subject->asked = tell(look, subject, LOOK_ASK);
	return is_hopeless(look, tracer, subject) ? give_up(look, tracer, subject) : 0;
}

/* NULL for a tracer that has come since the start, or has had its look. */
static struct subject *subject_of(const struct look *look, const struct mapped_tracer *tracer)
{
	struct subject *subject = table_get(&look->subjects, tracer->rings.id);

	if (!subject || subject->done ||
	    MAX(tracer->feed.looked, tracer->backlog.looked) >= look->started)
		return NULL;
	return subject;
}

/* Returns 1 if some thread has yet to answer. */
static int go_round(struct look *look, struct dstrace_writer *writer, struct dstrace_error *error)
{
	struct dstrace_recorder *recorder = look->recorder;
	bool waits = false;
	int result;

	for (size_t i = 0; i < recorder->tracers.count; i++) {
		struct subject *subject = subject_of(look, recorder->tracers.at[i]);

		if (subject)
			subject->at_rest = peek(look, subject->id, &subject->moment);
	}
	result = dstrace_recorder_pump(recorder, writer, error);
	for (size_t i = 0; i < recorder->tracers.count && !result; i++) {
		struct subject *subject = subject_of(look, recorder->tracers.at[i]);

		if (subject) {
			result = advance(look, recorder->tracers.at[i], subject);
			waits |= !subject->done;
		}
	}
	return result ?: waits;
}

static bool add_subject(struct look *look, const struct mapped_tracer *tracer)
{
	struct subject *subject = calloc(1, sizeof(*subject));
	struct inner_id id = { .tid = tid_of(tracer), .inner = remote_inner_id(tid_of(tracer)) };

	if (!subject || !table_put(&look->subjects, tracer->rings.id, subject)) {
		free(subject);
		return false;
	}
	subject->id = tracer->rings.id;
	if (id.inner)
		id.pid = read_status_number(id.tid, "Tgid:");
	return !id.inner || array_add(&look->recorder->merge.inner_ids, id);
}

int dstrace_recorder_look(struct dstrace_recorder *recorder, struct dstrace_writer *writer,
			  struct dstrace_error *error)
{
	struct look look = { .recorder = recorder, .started = clock_in_ns(CLOCK_MONOTONIC) };
	int result;

	if ((recorder->options.flags & DSTRACE_TRACE_PER_CPU) || recorder->debugged ||
	    recorder->traces_self)
		return dstrace_fail(
			error, -EINVAL,
			"only a recorder of a command or a process can look at threads");
	result = dstrace_recorder_pump(recorder, writer, error);
	for (size_t i = 0; i < recorder->tracers.count && !result; i++) {
		if (!add_subject(&look, recorder->tracers.at[i]))
			result = dstrace_no_memory(error);
	}
	while (!result && (result = go_round(&look, writer, error)) > 0) {
		poll(&(struct pollfd){ recorder->source.fd, POLLIN, 0 }, 1, NAP_MS);
		result = 0;
	}
	for (size_t i = 0; i < look.subjects.room; i++)
		free(look.subjects.slots[i].value);
	free(look.subjects.slots);
	backlog_free(&look.stack);
	return result ?: dstrace_recorder_pump(recorder, writer, error);
}
