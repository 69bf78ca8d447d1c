// SPDX-License-Identifier: GPL-2.0
/* A round of known branches and a careless reader: what BTS did not keep, it must own up to. */
#include "stress.h"

#define AUDITS 4

struct books {
	unsigned int kept; /* steps */
	uint64_t lost;	   /* records */
	bool has_gap;
	bool uncounted;
	struct ascent since_gap;
};

static void read_up_to(const struct tracer *tracer, uint64_t position, struct books *books)
{
	unsigned int before = books->since_gap.steps;

	follow_steps(tracer, tracer->control->data.tail, position, &books->since_gap);
	books->kept += books->since_gap.steps - before;
	tracer->control->data.tail = position;
	MUST(!books->since_gap.faults);
}

/* The tracer is stopped. */
static void read_rings(const struct tracer *tracer, struct books *books)
{
	const struct dstrace_log_reason *gap;

	while ((gap = take_log(tracer, DSTRACE_LOG_GAP))) {
		read_up_to(tracer, gap->header.position, books);
		books->since_gap = (struct ascent){};
		books->has_gap = true;
		books->uncounted |= !gap->value;
		books->lost += gap->value;
	}
	read_up_to(tracer, tracer->control->data.head, books);
}

static void audit(struct dice *dice, const struct tracer *tracer)
{
	struct books books = {};
	unsigned int steps = 0;

	for (unsigned int climbs = 1 + below(dice, 5); climbs--;) {
		unsigned int more = below(dice, 1500);

		migrate(dice, 0);
		trace_climb(tracer, steps, more);
		steps += more;
		if (one_in(dice, 2))
			read_rings(tracer, &books);
	}
	command(tracer, DSTRACE_IOC_END);
	read_rings(tracer, &books);
	/* A step is at least a call and a return, and the cut may fall between them. */
	if (books.kept > steps || (!books.has_gap && books.kept != steps) ||
	    (!books.uncounted && books.lost < 2ULL * (steps - books.kept)))
		errx(1, "of %u steps %u were kept, and %llu records reported lost", steps,
		     books.kept, (unsigned long long)books.lost);
	count(&totals->audits);
}

void audit_round(struct dice *dice)
{
	int device = open_device();

	become_ordinary(LOCKABLE);
	for (int i = 0; i < AUDITS; i++) {
		struct dstrace_ioc_attach request = plain_request(0, (2 + below(dice, 40)) * PAGE);
		struct tracer tracer;

		request.period_us = one_in(dice, 2) ? 4 * DSTRACE_MIN_PERIOD_US : 0;
		if (try_attach(device, request) < 0)
			continue;
		count(&totals->lifetimes[DSTRACE_UNIT_BTS]);
		tracer = next_tracer(device);
		audit(dice, &tracer);
	}
}
