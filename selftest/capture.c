// SPDX-License-Identifier: GPL-2.0
/* Tracing a piece of the selftest's own code, on one CPU with its interrupts off. */
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "core/percpu/interrupt.h"
#include "selftest/capture.h"

/* The ring gets a drain in pieces, so that it goes round as in a long trace. */
#define PIECE_RECORDS	7

static void capture_write(struct dstrace_sink *sink, const void *records, size_t size)
{
	struct capture *capture = container_of(sink, struct capture, sink);
	size_t piece = PIECE_RECORDS * capture->ring.record_size, done;

	for (done = 0; done < size; done += piece)
		dstrace_ring_write(&capture->ring, records + done, min(size - done, piece));
}

static void capture_log(struct dstrace_sink *sink, struct dstrace_log_header *record)
{
	container_of(sink, struct capture, sink)->gaps += record->type == DSTRACE_LOG_GAP;
}

static const struct dstrace_sink_ops capture_ops = {
	.write	= capture_write,
	.log	= capture_log,
};

static void run_script(void *argument)
{
	struct capture *capture = argument;
	unsigned int nmis = dstrace_nmis_here();

	capture->script(capture);
	capture->nmis = dstrace_nmis_here() - nmis;
}

/* Runs @script on the CPU under test. The result is for kvfree(). */
struct capture *capture_script(struct selftest_run *run, struct dstrace_config *config,
			       enum storage storage, size_t record_size, size_t size,
			       void (*script)(struct capture *))
{
	struct capture *capture = kvzalloc(sizeof(*capture) + size + 2 * GUARD_SIZE, GFP_KERNEL);
	struct dstrace_tracer *tracer;
	int err;

	if (!capture)
		return ERR_PTR(dstrace_refuse(&run->result, -ENOMEM, "out of memory"));
	memset(capture->memory, GUARD_BYTE, size + 2 * GUARD_SIZE);
	memset(capture_records(capture), 0, rounddown(size, record_size));
	capture->sink.ops = &capture_ops;
	capture->script = script;
	capture->size = size;
	capture->direct.base = capture_records(capture);
	capture->direct.size = size;
	capture->ring = (struct dstrace_ring) {
		.base		= capture_records(capture),
		.size		= size,
		.record_size	= record_size,
		.overwrite	= true,
		.shared		= &capture->state,
	};
	config->cpu = run->cpu;
	config->kernel = true;
	config->direct = storage == IN_HARDWARE ? &capture->direct : NULL;

	tracer = dstrace_request(config, &capture->sink, &run->result);
	err = PTR_ERR_OR_ZERO(tracer);
	if (!err) {
		if (smp_call_function_single(run->cpu, run_script, capture, 1))
			err = -ENODEV;
		dstrace_release(tracer);
	}
	if (!err)
		return capture;
	kvfree(capture);
	return ERR_PTR(err);
}

int capture_check_guards(struct selftest_run *run, struct capture *capture, size_t usable)
{
	size_t after = capture->size - usable + GUARD_SIZE;

	if (memchr_inv(capture->memory, GUARD_BYTE, GUARD_SIZE))
		return selftest_fail(run, "bytes before a buffer of %zu were written",
				     capture->size);
	if (memchr_inv(capture->memory + GUARD_SIZE + usable, GUARD_BYTE, after))
		return selftest_fail(run, "bytes after a buffer of %zu were written",
				     capture->size);
	return 0;
}
