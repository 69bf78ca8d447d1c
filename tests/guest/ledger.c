// SPDX-License-Identifier: GPL-2.0
/*
 * ledger SEED TRACES: so many traces of each unit, one at a time, with small rings and a careless
 * reader. What each kept and what it reported lost must add up to what the virtual CPU produced.
 */
#include "../../selftest/kselftest/dice.h"
#include "../../selftest/kselftest/reader.h"
#include "../../tools/vm/stats.h"

struct unit {
	const char *name;
	enum dstrace_unit id;
	enum statistic produced;
};

struct books {
	uint64_t produced;
	uint64_t kept;
	uint64_t lost;
	uint64_t uncounted_gaps;
};

static const struct unit units[] = {
	{ "bts", DSTRACE_UNIT_BTS, STAT_BTS_RECORDS },
	{ "pt", DSTRACE_UNIT_PT, STAT_PT_BYTES },
	{ "pebs", DSTRACE_UNIT_PEBS, STAT_PEBS_RECORDS },
};

static struct dstrace_ioc_attach random_request(struct dice *dice,
						const struct dstrace_ioc_info *info)
{
	struct dstrace_ioc_attach request =
		plain_request(DSTRACE_F_START, (4 + 4 * below(dice, 8)) * PAGE);

	request.unit = info->unit;
	request.log_size = 16 * PAGE;
	request.flags |= one_in(dice, 4) ? DSTRACE_F_OVERWRITE_DATA : 0;
	request.period_us = one_in(dice, 2) ? 4 * DSTRACE_MIN_PERIOD_US : 0;
	/* A sample of any other event may skid into the kernel, and be left out on purpose. */
	if (info->unit == DSTRACE_UNIT_PEBS) {
		request.event = info->pebs_events[DSTRACE_EVENT_STORES];
		request.sample_period = 128;
	}
	return request;
}

static void read_gaps(const struct tracer *tracer, struct books *books)
{
	const struct dstrace_log_reason *gap;

	while ((gap = take_log(tracer, DSTRACE_LOG_GAP))) {
		books->lost += gap->value;
		books->uncounted_gaps += !gap->value;
	}
}

static struct books trace_once(struct dice *dice, int device, const struct unit *unit,
			       const struct dstrace_ioc_info *info)
{
	struct dstrace_ioc_attach request = random_request(dice, info);
	uint64_t before = stats_ask(unit->produced), dropped = stats_ask(STAT_BTS_DROPPED);
	struct books books = {};
	struct tracer tracer;

	MUST(try_attach(device, request) > 0);
	tracer = next_tracer(device);
	for (unsigned int climbs = 1 + below(dice, 4); climbs--;) {
		migrate(dice, 0);
		climb(0, below(dice, unit->id == DSTRACE_UNIT_BTS ? 3000 : 12000));
		if (!(request.flags & DSTRACE_F_OVERWRITE_DATA) && one_in(dice, 2))
			tracer.control->data.tail = tracer.control->data.head;
	}
	command(&tracer, DSTRACE_IOC_RELEASE);

	read_gaps(&tracer, &books);
	books.produced = stats_ask(unit->produced) - before;
	books.kept = tracer.control->data.head / info->record_size;
	if (stats_ask(STAT_BTS_DROPPED) != dropped && !books.uncounted_gaps)
		errx(1, "the hardware's buffer overflowed, and the log has no gap");
	munmap((void *)tracer.control, PAGE);
	munmap((void *)tracer.data, 2 * (size_t)tracer.about.data_size);
	munmap((void *)tracer.log, 2 * (size_t)tracer.about.log_size);
	return books;
}

static void audit(struct dice *dice, const struct unit *unit, unsigned long traces)
{
	struct dstrace_ioc_info info = { .size = sizeof(info), .unit = unit->id };
	int device = open_device();
	struct books sum = {};
	pid_t keeper = fork_sleeper();
	struct dstrace_ioc_attach idle;

	MUST(!ioctl(device, DSTRACE_IOC_INFO, &info) && info.state == DSTRACE_STATE_READY);
	/* It keeps the unit claimed, which saves most of the time. */
	seize_and_stop(keeper);
	idle = random_request(dice, &info);
	idle.tid = keeper;
	MUST(try_attach(device, idle) > 0 && announcement(device).id);

	for (unsigned long i = 0; i < traces; i++) {
		struct books books = trace_once(dice, device, unit, &info);

		if (books.kept + books.lost != books.produced)
			errx(1, "trace %lu of %s kept %lu and lost %lu, of %lu", i, unit->name,
			     books.kept, books.lost, books.produced);
		sum.kept += books.kept;
		sum.lost += books.lost;
		sum.uncounted_gaps += books.uncounted_gaps;
	}
	MUST(sum.kept);
	printf("%s kept %lu lost %lu uncounted gaps %lu; ", unit->name, sum.kept, sum.lost,
	       sum.uncounted_gaps);
	kill(keeper, SIGKILL);
	wait_for(keeper);
	close(device);
}

int main(int argc, char **argv)
{
	struct dice dice;

	if (argc != 3 || stats_ask(STAT_VIOLATIONS) == STATS_UNKNOWN)
		errx(2, "usage: dstrace-vm --cpu icelake -- ledger SEED TRACES");
	dice = new_dice(strtoull(argv[1], NULL, 0));
	for (size_t i = 0; i < sizeof(units) / sizeof(*units); i++)
		audit(&dice, &units[i], strtoul(argv[2], NULL, 0));
	putchar('\n');
	return 0;
}
