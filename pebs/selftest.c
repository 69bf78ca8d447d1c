// SPDX-License-Identifier: GPL-2.0
/* The PEBS suite of ds_selftest. Each case samples the known code of selftest/ladder.c. */
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <asm/ds.h>
#include <asm/intel_ds.h>

#include "pebs/counter.h"
#include "pebs/layout.h"
#include "pebs/selftest.h"
#include "selftest/capture.h"
#include "selftest/ladder.h"

/* A climb is 1,536 instructions. Some CPUs want a multiple of 64. */
#define PERIOD		512
#define CLIMBS_FOR(samples)	DIV_ROUND_UP(samples, 3)

#define SLOTS		8
#define ODD_BYTES	16

static size_t record_size(void)
{
	return dstrace_abilities.pebs_record_size;
}

static struct capture *capture_samples(struct selftest_run *run, enum storage storage, size_t size,
				       void (*script)(struct capture *))
{
	struct dstrace_config config = {
		.unit		= DSTRACE_UNIT_PEBS,
		.event		= dstrace_pebs_event(DSTRACE_EVENT_INSTRUCTIONS),
		.sample_period	= PERIOD,
	};
	struct capture *capture = capture_script(run, &config, storage, record_size(), size,
						 script);

	if (IS_ERR(capture) || !capture->gaps || capture->ring.head)
		return capture;
	kvfree(capture);
	return ERR_PTR(dstrace_refuse(&run->result, -EBUSY, "perf had no counter to spare"));
}

static void climb(unsigned int times)
{
	while (times--)
		ladder_climb();
}

/* Most samples must be in the ladder. The start, the stop and interrupts may be sampled too. */
static int check_in_ladder(struct selftest_run *run, const void *buffer, size_t size,
			   size_t start, size_t count)
{
	const struct pebs_layout *layout = pebs_layout_of(dstrace_abilities.pebs_format);
	size_t ip_offset = layout->registers[PEBS_REG_IP] * sizeof(u64);
	size_t i, hits = 0;

	if (dstrace_abilities.pebs_format >= PEBS_FIRST_ADAPTIVE_FORMAT)
		ip_offset = layout->eventing_ip * sizeof(u64);
	for (i = 0; i < count; i++, start += record_size())
		hits += ladder_holds(*(const u64 *)(buffer + (start + ip_offset) % size));
	if (2 * hits <= count)
		return selftest_fail(run, "only %zu of %zu samples are in the code that ran", hits,
				     count);
	return 0;
}

static void climb_for_laps(struct capture *capture)
{
	dstrace_start(capture->sink.tracer);
	climb(CLIMBS_FOR(4 * SLOTS));
	dstrace_stop(capture->sink.tracer);
}

static int pebs_stop_at_maximum(struct selftest_run *run)
{
	size_t full = SLOTS * record_size();
	struct capture *capture = capture_samples(run, IN_HARDWARE, full + ODD_BYTES,
						  climb_for_laps);
	int err;

	if (IS_ERR(capture))
		return PTR_ERR(capture);
	if (capture->direct.index != full)
		err = selftest_fail(run, "the index should rest at byte %zu, but is at %zu", full,
				    capture->direct.index);
	else
		err = capture_check_guards(run, capture, full) ?:
		      check_in_ladder(run, capture_records(capture), full, 0, SLOTS);
	kvfree(capture);
	return err;
}

static void climb_until_drained(struct capture *capture)
{
	unsigned int limit = CLIMBS_FOR(2 * PEBS_BUFFER_SIZE / record_size());

	dstrace_start(capture->sink.tracer);
	while (limit-- && !READ_ONCE(capture->ring.head))
		ladder_climb();
	capture->noted[0] = READ_ONCE(capture->ring.head);
	dstrace_stop(capture->sink.tracer);
}

static int check_ring(struct selftest_run *run, struct capture *capture)
{
	return capture_check_guards(run, capture, capture->size) ?:
	       check_in_ladder(run, capture_records(capture), capture->size, capture->state.tail,
			       capture->ring.kept / record_size());
}

static int pebs_interrupt(struct selftest_run *run)
{
	struct capture *capture = capture_samples(run, IN_RING, PEBS_BUFFER_SIZE,
						  climb_until_drained);
	int err;

	if (IS_ERR(capture))
		return PTR_ERR(capture);
	if (capture->noted[0])
		err = check_ring(run, capture);
	else
		err = selftest_late(run, "no interrupt came in two buffers' worth of samples");
	kvfree(capture);
	return err;
}

static int pebs_wrap_ring(struct selftest_run *run)
{
	size_t full = SLOTS * record_size();
	struct capture *capture = capture_samples(run, IN_RING, full + ODD_BYTES, climb_for_laps);
	int err;

	if (IS_ERR(capture))
		return PTR_ERR(capture);
	if (capture->state.head < 3 * full || capture->state.tail != capture->state.head - full)
		err = selftest_fail(run,
				    "after 4 laps of %zu bytes the ring holds bytes %llu to %llu",
				    full, capture->state.tail, capture->state.head);
	else
		err = check_ring(run, capture);
	kvfree(capture);
	return err;
}

static int check_ds_calls(struct selftest_run *run, struct pebs_tracer *tracer)
{
	const struct pebs_trace *trace = ds_read_pebs(tracer);
	size_t samples;
	void *top;
	int err;

	if (ds_set_pebs_reset(tracer, trace->counters, -(u64)PERIOD) != -EINVAL ||
	    ds_set_pebs_reset(tracer, 0, -(u64)PERIOD))
		return selftest_fail(run, "only a counter out of range should be refused");

	/* On a slow machine, the samples of interrupts would outnumber the ladder's. */
	local_irq_disable();
	err = ds_reset_pebs(tracer);
	climb(CLIMBS_FOR(4 * SLOTS));
	err = err ?: ds_suspend_pebs_noirq(tracer);
	local_irq_enable();
	if (err)
		return selftest_fail(run, "the task's own reset or suspend failed with %d", err);
	top = ds_read_pebs(tracer)->ds.top;
	climb(CLIMBS_FOR(SLOTS));
	if (ds_read_pebs(tracer)->ds.top != top)
		return selftest_fail(run, "a suspended tracer recorded samples");

	/* Among many counters, perf may give it none. */
	samples = (top - trace->ds.begin) / trace->ds.size;
	if (samples < 3 * SLOTS && trace->gaps)
		return dstrace_refuse(&run->result, -EBUSY, "perf had no counter to spare");
	if (samples < 3 * SLOTS)
		return selftest_fail(run, "expected %d samples, but had %zu", 4 * SLOTS, samples);
	return check_in_ladder(run, trace->ds.begin, PEBS_BUFFER_SIZE, 0, samples);
}

static int pebs_ds_task(struct selftest_run *run)
{
	void *buffer = kvzalloc(PEBS_BUFFER_SIZE, GFP_KERNEL);
	struct pebs_tracer *tracer;
	int err;

	if (!buffer)
		return dstrace_refuse(&run->result, -ENOMEM, "out of memory");
	tracer = ds_request_pebs_task(current, buffer, PEBS_BUFFER_SIZE, NULL, -1, BTS_KERNEL);
	if (IS_ERR(tracer)) {
		err = dstrace_refuse(&run->result, PTR_ERR(tracer), "the request failed with %pe",
				     tracer);
	} else {
		err = check_ds_calls(run, tracer);
		ds_release_pebs(tracer);
	}
	kvfree(buffer);
	return err;
}

static const struct selftest_case cases[] = {
	CPU_CASE(pebs_stop_at_maximum),
	CPU_CASE(pebs_interrupt),
	CPU_CASE(pebs_wrap_ring),
	CASE(pebs_ds_task),
};

const struct selftest_suite pebs_selftest = { cases, ARRAY_SIZE(cases) };
