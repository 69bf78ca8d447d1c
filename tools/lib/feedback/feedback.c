// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* One tracer of the calling thread, whose rings are emptied into a bitmap at each stop. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "backends/choose.h"
#include "backends/list.h"
#include "base/error.h"
#include "base/log.h"
#include "base/loss.h"
#include "base/procfs.h"
#include "feedback/bitmap.h"
#include "live/rings.h"
#include "live/self_decoder.h"
#include "source/device_source.h"

#define PAGE	  4096
#define DATA_SIZE (4 << 20)
#define LOG_SIZE  (64 << 10)

struct dstrace_feedback {
	struct source source;
	struct rings rings;
	const struct self_decoder_ops *ops;
	void *decoder;
	struct bitmap bitmap;
	pid_t pid;
	pid_t tid;
	bool started;

	uint64_t position;	/* in the data ring */
	enum dstrace_loss loss; /* the first of this input, or 0 */
	const char *cause;
	bool needs_code;
	bool lacks_mappings; /* the log had no room for some */
};

static int check_backend(const struct backend *backend, struct dstrace_error *error)
{
	if (backend && !backend->self_decoder)
		return dstrace_fail(error, -EINVAL, "feedback needs branches: choose BTS or PT");
	return 0;
}

static int check_options(const struct dstrace_feedback_options *options,
			 struct dstrace_error *error)
{
	int result = check_backend(backend_of(options->kind), error);

	if (result)
		return result;
	if (options->buffer &&
	    (options->buffer < DSTRACE_MIN_PT_RING_SIZE || options->buffer > DSTRACE_MAX_RING_SIZE))
		return dstrace_fail(error, -EINVAL,
				    "a buffer of %" PRIu64 " bytes is not possible; "
				    "choose one from 16 KiB to 1 GiB",
				    options->buffer);
	return 0;
}

static int attach(struct dstrace_feedback *feedback, const struct dstrace_feedback_options *options,
		  struct dstrace_ioc_info *info, struct dstrace_error *error)
{
	struct dstrace_recorder_options asked = { .kind = options->kind };
	struct dstrace_ioc_attach request = {
		.cpu = -1,
		.data_size = options->buffer ? roundup(options->buffer, PAGE) : DATA_SIZE,
		.log_size = LOG_SIZE,
	};
	const struct backend *backend;
	char why[DSTRACE_TEXT_SIZE];
	struct dstrace_ioc_next tracer;
	int result = backend_choose(&feedback->source, &asked, &backend, info, error)
			     ?: check_backend(backend, error);

	if (result)
		return result;
	feedback->ops = backend->self_decoder;
	feedback->needs_code = backend->info.needs_code;
	feedback->ops->ask(&asked);
	result = backend_configure(backend, &asked, info, &request, error);
	if (result)
		return result;
	request.flags = DSTRACE_F_USER;
	result = feedback->source.ops->attach(&feedback->source, &request, why);
	if (result)
		return dstrace_fail(error, result, "cannot trace this thread: %s", why);
	result = feedback->source.ops->next(&feedback->source, &tracer, error);
	return result ?: rings_map(&feedback->rings, &feedback->source, &tracer, error);
}

int dstrace_feedback_open(const struct dstrace_feedback_options *theirs,
			  struct dstrace_feedback **opened, struct dstrace_error *error)
{
	struct dstrace_feedback *feedback = calloc(1, sizeof(*feedback));
	struct dstrace_feedback_options options;
	struct dstrace_ioc_info info;
	int result;

	if (!feedback)
		return dstrace_no_memory(error);
	feedback->pid = getpid();
	feedback->tid = gettid();

	result = dstrace_copy_struct(&options, sizeof(options), theirs, error);
	result = result ?: check_options(&options, error);
	result = result ?: bitmap_init(&feedback->bitmap, &options, error);
	result = result ?: source_open(&feedback->source, &device_source, NULL, error);
	result = result ?: attach(feedback, &options, &info, error);
	if (!result) {
		feedback->decoder = feedback->ops->open(&info);
		result = feedback->decoder ? 0 : dstrace_no_memory(error);
	}
	if (result)
		dstrace_feedback_close(feedback);
	else
		*opened = feedback;
	return result;
}

void dstrace_feedback_close(struct dstrace_feedback *feedback)
{
	if (!feedback)
		return;
	/* The child of a fork has the descriptor, but not the mappings. */
	if (feedback->pid == getpid())
		rings_unmap(&feedback->rings);
	source_close(&feedback->source);
	if (feedback->decoder)
		feedback->ops->close(feedback->decoder);
	bitmap_release(&feedback->bitmap);
	free(feedback);
}

static void note_loss(struct dstrace_feedback *feedback, enum dstrace_loss loss, const char *cause)
{
	if (!feedback->loss) {
		feedback->loss = loss;
		feedback->cause = cause;
	}
	feedback->bitmap.run = 0;
}

/* These three return false if there is no memory. */

static bool count_up_to(struct dstrace_feedback *feedback, uint64_t end)
{
	const void *data = ring_at(&feedback->rings.data, feedback->position);
	size_t size = end - feedback->position;
	struct self_batch batch;
	int result;

	if (end <= feedback->position)
		return true;
	feedback->position = end;
	if (!feedback->ops->feed(feedback->decoder, data, size))
		return false;
	while ((result = feedback->ops->next(feedback->decoder, &batch)) > 0) {
		if (!bitmap_add_runs(&feedback->bitmap, &batch.runs))
			return false;
		bitmap_add(&feedback->bitmap, batch.branches, batch.count);
		if (batch.loss)
			note_loss(feedback, batch.loss, batch.cause);
	}
	return !result;
}

static bool take_record(struct dstrace_feedback *feedback, const struct dstrace_log_header *record)
{
	const struct dstrace_log_reason *gap = (const void *)record;

	if (!count_up_to(feedback, record->position))
		return false;
	if (record->type == DSTRACE_LOG_MAP)
		return feedback->ops->map(feedback->decoder, (const void *)record);
	if (record->type == DSTRACE_LOG_GAP && gap->reason == DSTRACE_GAP_LOG_FULL &&
	    feedback->needs_code) {
		note_loss(feedback, DSTRACE_LOSS_LOG_FULL,
			  "too much code was mapped since the last stop");
		feedback->lacks_mappings = true;
	}
	if (record->type == DSTRACE_LOG_GAP && loss_lost_data(loss_of_gap(gap->reason))) {
		note_loss(feedback, loss_of_gap(gap->reason), NULL);
		feedback->ops->skip_gap(feedback->decoder);
	}
	return true;
}

static int relearn_mapping(const struct dstrace_writer_mapping *mapping, void *argument)
{
	struct dstrace_feedback *feedback = argument;
	union map_record record;

	make_map_record(&record, mapping);
	return !feedback->ops->map(feedback->decoder, &record.map);
}

static bool empty_rings(struct dstrace_feedback *feedback)
{
	struct rings *rings = &feedback->rings;
	uint64_t tail = ring_tail(&rings->log), head = ring_head(&rings->log);
	bool done = true;

	while (done && tail < head) {
		const struct dstrace_log_header *record = ring_at(&rings->log, tail);

		done = take_record(feedback, record);
		tail += record->size;
	}
	done = done && count_up_to(feedback, ring_head(&rings->data));
	bitmap_settle(&feedback->bitmap);
	rings_consume(rings, feedback->position, tail);
	if (done && feedback->lacks_mappings)
		done = !visit_mappings(feedback->tid, relearn_mapping, feedback);
	feedback->lacks_mappings = !done;
	return done;
}

static int explain_loss(const struct dstrace_feedback *feedback, struct dstrace_error *error)
{
	if (feedback->loss == DSTRACE_LOSS_RING_FULL)
		return dstrace_fail(error, -EOVERFLOW,
				    "this input took more branches than a buffer of %zu KiB holds; "
				    "choose a larger one",
				    feedback->rings.data.size / 1024);
	return dstrace_fail(error, -EOVERFLOW, "the trace of this input has a gap (%s)%s%s",
			    dstrace_loss_name(feedback->loss), feedback->cause ? ": " : "",
			    feedback->cause ?: "");
}

static int change_state(struct dstrace_feedback *feedback, bool started,
			struct dstrace_error *error)
{
	int result;

	if (gettid() != feedback->tid)
		return dstrace_fail(error, -EPERM,
				    "this feedback belongs to thread %d; open one in each thread, "
				    "and after a fork",
				    feedback->tid);
	if (feedback->started == started)
		return dstrace_fail(error, -EINVAL, "this feedback is %s already",
				    started ? "started" : "stopped");
	result = feedback->source.ops->control(&feedback->source,
					       started ? DSTRACE_IOC_START : DSTRACE_IOC_STOP,
					       DSTRACE_ALL, error);
	if (!result)
		feedback->started = started;
	return result;
}

int dstrace_feedback_start(struct dstrace_feedback *feedback, struct dstrace_error *error)
{
	return change_state(feedback, true, error);
}

int dstrace_feedback_stop(struct dstrace_feedback *feedback, struct dstrace_error *error)
{
	uint64_t before = feedback->position;
	int result = change_state(feedback, false, error);

	if (result)
		return result;
	feedback->loss = 0;
	feedback->bitmap.run = 0;
	if (!empty_rings(feedback))
		return dstrace_no_memory(error);
	/* The module logs one gap, however long it is kept from the hardware. */
	if (feedback->position == before)
		note_loss(feedback, DSTRACE_LOSS_BUSY, NULL);
	return feedback->loss ? explain_loss(feedback, error) : 0;
}

void dstrace_feedback_reset(struct dstrace_feedback *feedback)
{
	memset(feedback->bitmap.counters, 0, feedback->bitmap.size);
}
