/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Reading past damaged records, in a native recording that has checksums.
 *
 * A hole runs from a record that fails its checksum to the next that passes. A later step or tail
 * that links into a hole shows whose step was there. A gap takes the place of that step, and
 * links to the thread's last one that is left, so each chain is whole again.
 */
#ifndef DSTRACE_PERF_READ_DAMAGE_H
#define DSTRACE_PERF_READ_DAMAGE_H

#include "perf_read/trace.h"

struct hole {
	uint64_t start;
	uint64_t end;
};

/* It is one allocation. Both lists are in the order of the file. */
struct damage {
	struct {
		struct hole *at;
		size_t count;
	} holes;
	struct {
		struct step *at;
		size_t count;
	} gaps; /* the last may lie past the records, for threads whose end is not known */
};

/*
 * Reads every note, and sets @trace->records.damage. At the @opening, when threads can still be
 * added, a hole that took no known thread's step gets a gap of the unknown thread.
 */
int damage_survey(struct dstrace_trace *trace, bool opening, struct dstrace_error *error);

/* These take a NULL @damage, and return NULL if there is none. */
const struct hole *damage_hole_at(const struct damage *damage, uint64_t place);
const struct step *damage_next_gap(const struct damage *damage, uint64_t from, uint64_t to);

#endif
