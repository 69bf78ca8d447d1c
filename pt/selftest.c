// SPDX-License-Identifier: GPL-2.0
/*
 * The PT suite of ds_selftest. Each case traces numbered frames (selftest_frames.c) on one CPU,
 * with its interrupts off, into pages that have a guard page on either side in physical memory,
 * which is where the hardware writes.
 */
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/vmalloc.h>

#include "core/percpu/interrupt.h"
#include "pt/selftest.h"
#include "pt/selftest_frames.h"

#define BLOCK_ORDER	4
#define MAX_CHUNKS	((BIT(BLOCK_ORDER) - 1) / 2)
#define POISON		0xa5

/* Few enough to fit in what a single-entry CPU leaves after its interrupt. */
#define BATCH		16

#define FRAMES_IN(bytes)	((bytes) / PT_FRAME_BYTES)

struct pt_capture {
	struct dstrace_sink sink;
	void (*script)(struct pt_capture *capture);
	struct page *block;
	u64 head;
	u64 noted[2];		/* the head, where the script wants it */
	unsigned int emitted;
	unsigned int gaps;
	unsigned int nmis;
	struct dstrace_ioc_status status;
	struct pt_frames frames;
};

static struct pt_capture *capture_of(struct dstrace_sink *sink)
{
	return container_of(sink, struct pt_capture, sink);
}

static size_t capture_room(struct dstrace_sink *sink)
{
	return sink->area.size - (sink->area.circular ? 0 : capture_of(sink)->head);
}

static void capture_commit(struct dstrace_sink *sink, size_t size)
{
	WRITE_ONCE(capture_of(sink)->head, capture_of(sink)->head + size);
}

static void capture_log(struct dstrace_sink *sink, struct dstrace_log_header *record)
{
	capture_of(sink)->gaps += record->type == DSTRACE_LOG_GAP;
}

static const struct dstrace_sink_ops capture_ops = {
	.room	= capture_room,
	.commit	= capture_commit,
	.log	= capture_log,
};

static void run_script(void *argument)
{
	struct pt_capture *capture = argument;
	unsigned int nmis = dstrace_nmis_here();

	dstrace_start(capture->sink.tracer);
	capture->script(capture);
	dstrace_stop(capture->sink.tracer);
	capture->nmis = dstrace_nmis_here() - nmis;
}

static int trace_script(struct selftest_run *run, struct pt_capture *capture)
{
	/* A compressed return would add a result of its own. */
	struct dstrace_config config = {
		.unit = DSTRACE_UNIT_PT, .cpu = run->cpu, .kernel = true,
		.pt_options = DSTRACE_PT_NORETCOMP,
	};
	struct dstrace_tracer *tracer = dstrace_request(&config, &capture->sink, &run->result);
	int err;

	if (IS_ERR(tracer))
		return PTR_ERR(tracer);
	err = smp_call_function_single(run->cpu, run_script, capture, 1) ? -ENODEV : 0;
	dstrace_get_status(tracer, &capture->status);
	dstrace_release(tracer);
	return err;
}

/* The area is mapped twice, so what it kept is in one piece. */
static int inspect(struct selftest_run *run, struct pt_capture *capture)
{
	const struct dstrace_area *area = &capture->sink.area;
	size_t chunks = area->size >> PAGE_SHIFT, kept = min_t(u64, capture->head, area->size), i;

	for (i = 0; i <= chunks; i++)
		if (memchr_inv(page_address(capture->block + 2 * i), POISON, PAGE_SIZE))
			return selftest_fail(run, "the guard page before chunk %zu was written", i);
	if (capture->status.flags & DSTRACE_STATUS_ERROR)
		return selftest_fail(run, "the hardware reported an error");

	/* With one chunk there are no interrupts to count laps by: only the offset is known. */
	if (chunks == 1)
		kept = area->size;
	pt_find_frames(area->base + ((size_t)capture->head + area->size - kept) % area->size, kept,
		       &capture->frames);
	if (capture->frames.bad_packet || capture->frames.out_of_order)
		return selftest_fail(run, "after frame %u the trace has %s", capture->frames.last,
				     capture->frames.bad_packet ? "a bad packet" : "an older one");
	return 0;
}

static int with_capture(struct selftest_run *run, struct dstrace_area area,
			void (*script)(struct pt_capture *),
			int (*judge)(struct selftest_run *, struct pt_capture *))
{
	struct pt_capture capture = { .sink = { &capture_ops, area }, .script = script };
	size_t chunks = area.size >> PAGE_SHIFT, i;
	struct page *pages[2 * MAX_CHUNKS];
	int err;

	capture.block = alloc_pages(GFP_KERNEL, BLOCK_ORDER);
	if (!capture.block)
		return dstrace_refuse(&run->result, -ENOMEM, "out of memory");
	memset(page_address(capture.block), POISON, PAGE_SIZE << BLOCK_ORDER);
	for (i = 0; i < 2 * chunks; i++)
		pages[i] = capture.block + 2 * (i % chunks) + 1;

	capture.sink.area.base = vmap(pages, 2 * chunks, VM_MAP, PAGE_KERNEL);
	if (capture.sink.area.base)
		err = trace_script(run, &capture) ?: inspect(run, &capture) ?: judge(run, &capture);
	else
		err = dstrace_refuse(&run->result, -ENOMEM, "out of memory");
	vunmap(capture.sink.area.base);
	__free_pages(capture.block, BLOCK_ORDER);
	return err;
}

static void emit(struct pt_capture *capture, unsigned int count)
{
	pt_emit_frames(capture->emitted, count);
	capture->emitted += count;
}

/* With a drain after each batch, a late or lost interrupt changes nothing. */
static void emit_drained(struct pt_capture *capture, unsigned int count)
{
	unsigned int done;

	for (done = 0; done < count; done += BATCH) {
		emit(capture, BATCH);
		dstrace_flush(capture->sink.tracer);
	}
}

/* An NMI spoils the frame that it lands in. An overflow can take any number. */
static int check_unbroken(struct selftest_run *run, struct pt_capture *capture)
{
	const struct pt_frames *frames = &capture->frames;
	unsigned int span = frames->last - frames->first + 1;

	if (!frames->count)
		return selftest_fail(run, "no frame is in %llu bytes of trace", capture->head);
	if (span - frames->count > capture->nmis + (frames->overflows ? span / 2 : 0))
		return selftest_fail(run, "only %u of frames %u to %u are in the trace",
				     frames->count, frames->first, frames->last);
	return 0;
}

static int check_newest(struct selftest_run *run, struct pt_capture *capture)
{
	if (capture->gaps)
		return selftest_late(run, "expected no gap, but %u were logged", capture->gaps);
	if (capture->frames.count && (capture->frames.last != capture->emitted - 1 ||
				      capture->frames.cut))
		return selftest_fail(run, "the trace should end whole at frame %u, but ends at %u",
				     capture->emitted - 1, capture->frames.last);
	return check_unbroken(run, capture);
}

static int judge_whole(struct selftest_run *run, struct pt_capture *capture)
{
	const u8 *trace = capture->sink.area.base;
	size_t at;

	if (capture->frames.first)
		return selftest_fail(run, "the trace begins at frame %u", capture->frames.first);
	/* The hardware may pad out a cache line. */
	for (at = capture->head; at < capture->sink.area.size; at++)
		if (trace[at] != POISON && (trace[at] || at >= capture->head + 64))
			return selftest_fail(run,
					     "%llu bytes were captured, but byte %zu is written",
					     capture->head, at);
	return check_newest(run, capture);
}

static void emit_a_few(struct pt_capture *capture)
{
	emit(capture, 8 * BATCH);
}

static int pt_known_branches(struct selftest_run *run)
{
	return with_capture(run, (struct dstrace_area) { .size = 4 * PAGE_SIZE }, emit_a_few,
			    judge_whole);
}

static int judge_wrapped(struct selftest_run *run, struct pt_capture *capture)
{
	size_t size = capture->sink.area.size;
	int err = check_newest(run, capture);

	if (err)
		return err;
	if (capture->emitted - capture->frames.first > FRAMES_IN(size))
		return selftest_fail(run, "frame %u of %u should have been overwritten",
				     capture->frames.first, capture->emitted);
	if (size > PAGE_SIZE && capture->head < (u64)capture->emitted * PT_FRAME_BYTES)
		return selftest_fail(run, "%u frames cannot be in the %llu bytes that were counted",
				     capture->emitted, capture->head);
	return selftest_pass(run, "frames %u to %u of %u were left in %zu KiB (tables: %u)",
			     capture->frames.first, capture->frames.last, capture->emitted,
			     size >> 10, capture->status.table_count);
}

static void emit_laps(struct pt_capture *capture)
{
	emit_drained(capture, 2 * FRAMES_IN(capture->sink.area.size) + BATCH);
}

static int pt_wrap_hardware(struct selftest_run *run)
{
	return with_capture(run, (struct dstrace_area) { .size = PAGE_SIZE, .circular = true },
			    emit_laps, judge_wrapped);
}

/*
 * Two laps in three tables, the last not full. A single-entry CPU is moved from chunk to chunk
 * instead.
 */
static int pt_wrap_chained(struct selftest_run *run)
{
	struct dstrace_area area = {
		.size = 5 * PAGE_SIZE, .chunks_per_table = 4, .circular = true,
	};

	return with_capture(run, area, emit_laps, judge_wrapped);
}

static int judge_stopped(struct selftest_run *run, struct pt_capture *capture)
{
	if (capture->head != capture->sink.area.size)
		return selftest_fail(run, "a full buffer of %zu bytes has captured %llu",
				     capture->sink.area.size, capture->head);
	if (capture->frames.first || capture->frames.last == capture->emitted - 1)
		return selftest_fail(run,
				     "a buffer that stops should keep the first frames, not %u to %u",
				     capture->frames.first, capture->frames.last);
	if (!capture->gaps)
		return selftest_fail(run, "the stop was not logged");
	return check_unbroken(run, capture);
}

/* The last chunk is filled in one go, so that it is the hardware that stops. */
static void emit_past_the_end(struct pt_capture *capture)
{
	size_t size = capture->sink.area.size;

	while (capture->head < size - PAGE_SIZE && capture->emitted < FRAMES_IN(size))
		emit_drained(capture, BATCH);
	emit(capture, 2 * FRAMES_IN(PAGE_SIZE));
}

static int pt_stop_entry(struct selftest_run *run)
{
	struct dstrace_area area = { .size = 4 * PAGE_SIZE, .chunks_per_table = 3 };

	return with_capture(run, area, emit_past_the_end, judge_stopped);
}

static void emit_with_a_stop(struct pt_capture *capture)
{
	emit(capture, 4 * BATCH);
	dstrace_stop(capture->sink.tracer);
	capture->noted[0] = capture->head;
	pt_emit_frames(0, 4 * BATCH);
	dstrace_flush(capture->sink.tracer);
	capture->noted[1] = capture->head;
	dstrace_start(capture->sink.tracer);
	emit(capture, 4 * BATCH);
}

static int judge_restarted(struct selftest_run *run, struct pt_capture *capture)
{
	if (capture->noted[0] != capture->noted[1])
		return selftest_fail(run, "a stopped tracer recorded %llu bytes",
				     capture->noted[1] - capture->noted[0]);
	return judge_whole(run, capture);
}

static int pt_stop_restart(struct selftest_run *run)
{
	return with_capture(run, (struct dstrace_area) { .size = 4 * PAGE_SIZE }, emit_with_a_stop,
			    judge_restarted);
}

static void emit_undrained(struct pt_capture *capture)
{
	emit(capture, 2 * FRAMES_IN(PAGE_SIZE));
	capture->noted[0] = READ_ONCE(capture->head);
}

static int judge_interrupted(struct selftest_run *run, struct pt_capture *capture)
{
	return capture->noted[0] ? 0 : selftest_late(run, "no interrupt came in two chunks");
}

static int pt_interrupt(struct selftest_run *run)
{
	return with_capture(run, (struct dstrace_area) { .size = 6 * PAGE_SIZE, .circular = true },
			    emit_undrained, judge_interrupted);
}

static const struct selftest_case cases[] = {
	CPU_CASE(pt_known_branches),
	CPU_CASE(pt_wrap_hardware),
	CPU_CASE(pt_wrap_chained),
	CPU_CASE(pt_stop_entry),
	CPU_CASE(pt_stop_restart),
	CPU_CASE(pt_interrupt),
};

const struct selftest_suite pt_selftest = { cases, ARRAY_SIZE(cases) };
