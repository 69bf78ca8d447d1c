// SPDX-License-Identifier: GPL-2.0
/*
 * The BTS suite of ds_selftest, and those of its cases that trace one CPU through the handle, with
 * its interrupts off.
 *
 * The code from a start to a stop then takes the same branches every time. So a roomy capture,
 * checked against the known branches of selftest/ladder.c, tells exactly what a capture that is too
 * small must hold, and where.
 */
#include <linux/mm.h>
#include <linux/slab.h>

#include "bts/records.h"
#include "bts/selftest.h"
#include "bts/selftest_api.h"
#include "core/base/abilities.h"
#include "selftest/capture.h"
#include "selftest/ladder.h"

#define RECORD_SIZE	sizeof(struct dstrace_bts_record)
#define ROOMY		(8 * LADDER_BRANCHES * RECORD_SIZE)
#define NMI_RETRIES	32

/* Under a 32-bit kernel, the hardware's records may be narrower than those that a sink gets. */
static size_t slot_size(enum storage storage)
{
	return storage == IN_HARDWARE ? dstrace_abilities.bts_record_size : RECORD_SIZE;
}

static struct capture *capture_branches(struct selftest_run *run, enum storage storage, size_t size,
					void (*script)(struct capture *))
{
	struct dstrace_config config = { .unit = DSTRACE_UNIT_BTS };

	return capture_script(run, &config, storage, slot_size(storage), size, script);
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
		capture = capture_branches(run, storage, size, climb_once);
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
		return selftest_late(run, "expected no gap, but %u were logged", capture->gaps);
	return ladder_check(run, capture_records(capture), capture->ring.kept / RECORD_SIZE,
			    climbs);
}

static int bts_known_branches(struct selftest_run *run)
{
	struct capture *capture = capture_branches(run, IN_RING, ROOMY, climb_once);
	int err;

	if (IS_ERR(capture))
		return PTR_ERR(capture);
	err = check_ring_holds_climbs(run, capture, 1);
	kvfree(capture);
	return err;
}

static int check_positions(struct selftest_run *run, struct capture *capture, enum storage storage,
			   size_t made)
{
	size_t slot = slot_size(storage);
	size_t slots = capture->size / slot;
	size_t index = capture->direct.index;

	/* After the last slot the index may be at either end. */
	if (storage == IN_HARDWARE && index != made % slots * slot &&
	    !(made % slots == 0 && index == slots * slot))
		return selftest_fail(run,
				     "after %zu records in %zu slots the index should be at slot %zu, but is at %zu",
				     made, slots, made % slots, index / slot);
	if (storage == IN_RING && (capture->state.head != made * slot ||
				   capture->state.tail != (made - slots) * slot))
		return selftest_fail(run,
				     "after %zu records in %zu slots the ring holds bytes %llu to %llu",
				     made, slots, capture->state.tail, capture->state.head);
	return 0;
}

/* Every slot must hold one of the newest records, so the oldest are gone. */
static int check_newest(struct selftest_run *run, struct capture *capture, enum storage storage,
			size_t usable, const struct dstrace_bts_record *all, size_t made)
{
	const u8 *bytes = (const u8 *)capture_records(capture);
	size_t slot = slot_size(storage);
	size_t slots = capture->size / slot;
	struct dstrace_bts_record found;
	size_t i, j;

	for (i = made - slots; i < made; i++) {
		for (j = 0; j < slot; j++)
			((u8 *)&found)[j] = bytes[(i * slot + j) % usable];
		if (storage == IN_HARDWARE)
			dstrace_bts_widen(&found, 1);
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
	size_t slot = slot_size(storage);
	/* The hardware leaves a remainder alone; a ring splits a record across its end. */
	size_t usable = storage == IN_HARDWARE ? rounddown(size, slot) : size;
	struct capture *capture = capture_climb(run, storage, size);
	int err;

	if (IS_ERR(capture))
		return PTR_ERR(capture);
	err = capture_check_guards(run, capture, usable) ?:
	      check_positions(run, capture, storage, made) ?:
	      check_newest(run, capture, storage, usable, all, made);
	kvfree(capture);
	return err;
}

static int prove_wrap(struct selftest_run *run, enum storage storage)
{
	struct capture *roomy = capture_climb(run, storage, ROOMY);
	size_t slot = slot_size(storage);
	size_t made, remainder = slot / 2 + 1;
	struct dstrace_bts_record *all;
	int err;

	if (IS_ERR(roomy))
		return PTR_ERR(roomy);
	all = capture_records(roomy);
	made = (storage == IN_HARDWARE ? roomy->direct.index : roomy->ring.kept) / slot;
	made = min(made, ROOMY / RECORD_SIZE);
	if (storage == IN_HARDWARE)
		dstrace_bts_widen(all, made);

	err = ladder_check(run, all, made, 1) ?:
	      check_wrap(run, storage, made * slot, all, made) ?:
	      check_wrap(run, storage, (made - 1) * slot, all, made) ?:
	      check_wrap(run, storage, (made / 2 + 3) * slot + remainder, all, made) ?:
	      check_wrap(run, storage, (made / 7 + 1) * slot, all, made);
	kvfree(roomy);
	return err ?: selftest_pass(run,
				    "%zu records into %zu, %zu, %zu (and %zu bytes) and %zu slots",
				    made, made, made - 1, made / 2 + 3, remainder, made / 7 + 1);
}

static int bts_wrap_hardware(struct selftest_run *run)
{
	return prove_wrap(run, IN_HARDWARE);
}

static int bts_wrap_ring(struct selftest_run *run)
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

static int bts_stop_restart(struct selftest_run *run)
{
	struct capture *capture = capture_branches(run, IN_RING, ROOMY, climb_with_a_stop);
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

static int bts_interrupt(struct selftest_run *run)
{
	struct capture *capture = capture_branches(run, IN_RING, ROOMY, climb_past_the_threshold);
	int err;

	if (IS_ERR(capture))
		return PTR_ERR(capture);
	if (!capture->noted[0])
		err = selftest_late(run, "no interrupt came in %u branches", 3 * LADDER_BRANCHES);
	else
		err = check_ring_holds_climbs(run, capture, 3);
	kvfree(capture);
	return err;
}

static const struct selftest_case cases[] = {
	CPU_CASE(bts_known_branches),
	CPU_CASE(bts_wrap_hardware),
	CPU_CASE(bts_wrap_ring),
	CPU_CASE(bts_stop_restart),
	CPU_CASE(bts_interrupt),
	CPU_CASE(bts_ds_cpu_noirq),
	CASE(bts_ds_task),
	CASE(bts_ds_task_noirq),
	CASE(bts_ds_overflow),
	CASE(bts_ds_refusals),
};

const struct selftest_suite bts_selftest = { cases, ARRAY_SIZE(cases) };
