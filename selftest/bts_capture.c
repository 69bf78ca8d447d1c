// SPDX-License-Identifier: GPL-2.0
/*
 * The BTS cases that trace one CPU through the handle, with its interrupts off.
 *
 * The code from a start to a stop then takes the same branches every time. So
 * a roomy capture, checked against the ladder, tells exactly what a capture
 * that is too small must hold, and where.
 */
#include <linux/hardirq.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "core/ring.h"
#include "selftest/case.h"

#define RECORD_SIZE	sizeof(struct dstrace_bts_record)
#define ROOMY		(8 * LADDER_BRANCHES * RECORD_SIZE)
#define GUARD_SIZE	256
#define GUARD_BYTE	0xa5
#define NMI_RETRIES	32

/* The ring gets a drain in pieces, so that it goes round as in a long trace. */
#define PIECE_SIZE	(7 * RECORD_SIZE)

enum storage { IN_RING, IN_HARDWARE };

struct capture {
	struct dstrace_sink sink;
	void (*script)(struct capture *capture);
	struct dstrace_direct direct;
	struct dstrace_ring ring;
	struct dstrace_ring_state state;
	unsigned int gaps;
	unsigned int nmis;
	u64 noted[2];		/* the ring's head, where the script wants it */
	size_t size;
	u8 memory[] __aligned(64);
};

static struct dstrace_bts_record *records_of(struct capture *capture)
{
	return (void *)capture->memory + GUARD_SIZE;
}

static void capture_write(struct dstrace_sink *sink, const void *records, size_t size)
{
	struct capture *capture = container_of(sink, struct capture, sink);
	size_t done;

	for (done = 0; done < size; done += PIECE_SIZE)
		dstrace_ring_write(&capture->ring, records + done, min(size - done, PIECE_SIZE));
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
	unsigned int nmis = this_cpu_read(irq_stat.__nmi_count);

	capture->script(capture);
	capture->nmis = this_cpu_read(irq_stat.__nmi_count) - nmis;
}

/* Runs @script on the CPU under test. The result is for kvfree(). */
static struct capture *capture_script(struct selftest_run *run, enum storage storage, size_t size,
				      void (*script)(struct capture *))
{
	struct dstrace_config config = {
		.unit = DSTRACE_UNIT_BTS, .cpu = run->cpu, .kernel = true,
	};
	struct capture *capture = kvzalloc(sizeof(*capture) + size + 2 * GUARD_SIZE, GFP_KERNEL);
	struct dstrace_tracer *tracer;
	int err;

	if (!capture)
		return ERR_PTR(dstrace_refuse(&run->result, -ENOMEM, "out of memory"));
	memset(capture->memory, GUARD_BYTE, size + 2 * GUARD_SIZE);
	memset(records_of(capture), 0, rounddown(size, RECORD_SIZE));
	capture->sink.ops = &capture_ops;
	capture->script = script;
	capture->size = size;
	capture->direct = (struct dstrace_direct) { .base = records_of(capture), .size = size };
	capture->ring = (struct dstrace_ring) {
		.base		= records_of(capture),
		.size		= size,
		.record_size	= RECORD_SIZE,
		.overwrite	= true,
		.shared		= &capture->state,
	};
	if (storage == IN_HARDWARE)
		config.direct = &capture->direct;

	tracer = dstrace_request(&config, &capture->sink, &run->result);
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

static void climb_once(struct capture *capture)
{
	dstrace_start(capture->sink.tracer);
	ladder_climb();
	dstrace_stop(capture->sink.tracer);
}

/* An NMI adds branches of its own. */
static struct capture *capture_climb(struct selftest_run *run, enum storage storage, size_t size)
{
	struct capture *capture;
	int i;

	for (i = 0; i < NMI_RETRIES; i++) {
		capture = capture_script(run, storage, size, climb_once);
		if (IS_ERR(capture) || !capture->nmis)
			return capture;
		kvfree(capture);
	}
	return ERR_PTR(dstrace_refuse(&run->result, -EBUSY, "NMIs came too often to test between"));
}

static int check_ring_holds_climbs(struct selftest_run *run, struct capture *capture,
				   unsigned int climbs)
{
	if (capture->gaps)
		return selftest_fail(run, "expected no gap, but %u were logged", capture->gaps);
	return ladder_check(run, records_of(capture), capture->ring.kept / RECORD_SIZE, climbs);
}

int bts_known_branches(struct selftest_run *run)
{
	struct capture *capture = capture_script(run, IN_RING, ROOMY, climb_once);
	int err;

	if (IS_ERR(capture))
		return PTR_ERR(capture);
	err = check_ring_holds_climbs(run, capture, 1);
	kvfree(capture);
	return err;
}

static int check_guards(struct selftest_run *run, struct capture *capture, size_t usable)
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

static int check_positions(struct selftest_run *run, struct capture *capture, enum storage storage,
			   size_t made)
{
	size_t slots = capture->size / RECORD_SIZE;
	size_t index = capture->direct.index;

	/* After the last slot the index may be at either end. */
	if (storage == IN_HARDWARE && index != made % slots * RECORD_SIZE &&
	    !(made % slots == 0 && index == slots * RECORD_SIZE))
		return selftest_fail(run,
				     "after %zu records in %zu slots the index should be at slot %zu, but is at %zu",
				     made, slots, made % slots, index / RECORD_SIZE);
	if (storage == IN_RING && (capture->state.head != made * RECORD_SIZE ||
				   capture->state.tail != (made - slots) * RECORD_SIZE))
		return selftest_fail(run,
				     "after %zu records in %zu slots the ring holds bytes %llu to %llu",
				     made, slots, capture->state.tail, capture->state.head);
	return 0;
}

/* Every slot must hold one of the newest records, so the oldest are gone. */
static int check_newest(struct selftest_run *run, struct capture *capture, size_t usable,
			const struct dstrace_bts_record *all, size_t made)
{
	const u8 *bytes = (const u8 *)records_of(capture);
	size_t slots = capture->size / RECORD_SIZE;
	struct dstrace_bts_record found;
	size_t i, j;

	for (i = made - slots; i < made; i++) {
		for (j = 0; j < RECORD_SIZE; j++)
			((u8 *)&found)[j] = bytes[(i * RECORD_SIZE + j) % usable];
		if (found.from != all[i].from || found.to != all[i].to)
			return selftest_fail(run,
					     "record %zu of %zu, in %zu slots, should be from %ps, but is from %ps",
					     i, made, slots, (void *)(unsigned long)all[i].from,
					     (void *)(unsigned long)found.from);
	}
	return 0;
}

static int check_wrap(struct selftest_run *run, enum storage storage, size_t size,
		      const struct dstrace_bts_record *all, size_t made)
{
	/* The hardware leaves a remainder alone; a ring splits a record across its end. */
	size_t usable = storage == IN_HARDWARE ? rounddown(size, RECORD_SIZE) : size;
	struct capture *capture = capture_climb(run, storage, size);
	int err;

	if (IS_ERR(capture))
		return PTR_ERR(capture);
	err = check_guards(run, capture, usable) ?: check_positions(run, capture, storage, made) ?:
	      check_newest(run, capture, usable, all, made);
	kvfree(capture);
	return err;
}

static int prove_wrap(struct selftest_run *run, enum storage storage)
{
	struct capture *roomy = capture_climb(run, storage, ROOMY);
	const struct dstrace_bts_record *all;
	size_t made;
	int err;

	if (IS_ERR(roomy))
		return PTR_ERR(roomy);
	all = records_of(roomy);
	made = min(storage == IN_HARDWARE ? roomy->direct.index : roomy->ring.kept, ROOMY) /
	       RECORD_SIZE;

	err = ladder_check(run, all, made, 1) ?:
	      check_wrap(run, storage, made * RECORD_SIZE, all, made) ?:
	      check_wrap(run, storage, (made - 1) * RECORD_SIZE, all, made) ?:
	      check_wrap(run, storage, (made / 2 + 3) * RECORD_SIZE + 13, all, made) ?:
	      check_wrap(run, storage, (made / 7 + 1) * RECORD_SIZE, all, made);
	kvfree(roomy);
	return err ?: selftest_pass(run,
				    "%zu records into %zu, %zu, %zu (and 13 bytes) and %zu slots",
				    made, made, made - 1, made / 2 + 3, made / 7 + 1);
}

int bts_wrap_hardware(struct selftest_run *run)
{
	return prove_wrap(run, IN_HARDWARE);
}

int bts_wrap_ring(struct selftest_run *run)
{
	return prove_wrap(run, IN_RING);
}

static void climb_with_a_stop(struct capture *capture)
{
	climb_once(capture);
	capture->noted[0] = capture->ring.head;
	ladder_climb();
	dstrace_flush(capture->sink.tracer);
	capture->noted[1] = capture->ring.head;
	climb_once(capture);
}

int bts_stop_restart(struct selftest_run *run)
{
	struct capture *capture = capture_script(run, IN_RING, ROOMY, climb_with_a_stop);
	int err;

	if (IS_ERR(capture))
		return PTR_ERR(capture);
	if (capture->noted[0] != capture->noted[1])
		err = selftest_fail(run, "a stopped tracer recorded %llu bytes",
				    capture->noted[1] - capture->noted[0]);
	else
		err = check_ring_holds_climbs(run, capture, 2);
	kvfree(capture);
	return err;
}

/* Three climbs are more than the hardware's buffer holds. */
static void climb_past_the_threshold(struct capture *capture)
{
	dstrace_start(capture->sink.tracer);
	ladder_climb();
	ladder_climb();
	ladder_climb();
	capture->noted[0] = READ_ONCE(capture->ring.head);
	dstrace_stop(capture->sink.tracer);
}

int bts_interrupt(struct selftest_run *run)
{
	struct capture *capture = capture_script(run, IN_RING, ROOMY, climb_past_the_threshold);
	int err;

	if (IS_ERR(capture))
		return PTR_ERR(capture);
	if (!capture->noted[0])
		err = selftest_fail(run, "no interrupt came in %u branches", 3 * LADDER_BRANCHES);
	else
		err = check_ring_holds_climbs(run, capture, 3);
	kvfree(capture);
	return err;
}
