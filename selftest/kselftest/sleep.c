// SPDX-License-Identifier: GPL-2.0
/* Tracers of CPUs go on after a suspend to RAM. It needs all three units, and a waker. */

/* Taking CPUs down lasts minutes on an emulated kernel with checkers. */
#define SECONDS_PER_TEST 1200

#include "harness.h"
#include "reader.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

#define UNITS	   (DSTRACE_UNIT_PEBS + 1)
#define SECOND_CPU "/sys/devices/system/cpu/cpu1/online"

static struct tracer trace_cpu(enum dstrace_unit unit, int cpu)
{
	struct dstrace_ioc_attach request =
		plain_request(DSTRACE_F_START | DSTRACE_F_OVERWRITE_DATA, 64 * KIB);

	request.unit = unit;
	request.tid = -1;
	request.cpu = cpu;
	request.log_size = 64 * KIB;
	if (unit == DSTRACE_UNIT_PEBS) {
		request.event = info_of(unit).pebs_events[DSTRACE_EVENT_BRANCHES];
		request.sample_period = 200;
	}
	return new_tracer(request);
}

static bool sees_a_climb(const struct tracer *tracer)
{
	uint64_t before;

	command(tracer, DSTRACE_IOC_FLUSH);
	before = tracer->control->data.head;
	climb(0, 1000);
	command(tracer, DSTRACE_IOC_FLUSH);
	return tracer->control->data.head >= before + 1000;
}

static bool has_gap(const struct tracer *tracer, enum dstrace_gap_reason reason)
{
	const struct dstrace_log_reason *gap;

	while ((gap = take_log(tracer, DSTRACE_LOG_GAP)) && gap->reason != reason)
		continue;
	return gap;
}

static void sleep_with(struct __test_metadata *_metadata, int cpus)
{
	struct tracer tracers[2][UNITS];

	for (int cpu = 0; cpu < cpus; cpu++) {
		for (int unit = DSTRACE_UNIT_BTS; unit < UNITS; unit++)
			tracers[cpu][unit] = trace_cpu(unit, cpu);
	}
	write_file("/sys/power/state", "mem");
	for (int cpu = 0; cpu < cpus; cpu++) {
		move_to(cpu);
		for (int unit = DSTRACE_UNIT_BTS; unit < UNITS; unit++) {
			const struct tracer *tracer = &tracers[cpu][unit];

			EXPECT_TRUE(has_gap(tracer, DSTRACE_GAP_OFFLINE) && sees_a_climb(tracer))
			TH_LOG("unit %d of CPU %d", unit, cpu);
		}
	}
}

TEST(both_cpus)
{
	sleep_with(_metadata, 2);
}

/* No CPU comes up at the wake, so no callback of hotplug runs. */
TEST(the_only_cpu)
{
	write_file(SECOND_CPU, "0");
	sleep_with(_metadata, 1);
	write_file(SECOND_CPU, "1");
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

TEST_HARNESS_MAIN
