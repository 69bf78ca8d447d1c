/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Two builds of one file: which of their lines, and which of their functions, are the same. */
#ifndef DSTRACE_DIFF_REBUILD_H
#define DSTRACE_DIFF_REBUILD_H

#include "diff/build.h"

/* It starts as all zeros. */
struct rebuild {
	struct build builds[2];
	unsigned int doubts; /* enum dstrace_diff_build_doubts, of the code that has run */
};

/* What is known of a function of one build. */
struct routine {
	const struct function *function;
	/* Not 0 if the other build has it with the same instructions, apart from their operands. */
	uint64_t shape;
	bool has_lines;
	bool in_both;
};

static inline bool rebuild_has_lines(const struct rebuild *rebuild)
{
	return rebuild->builds[0].statements.count && rebuild->builds[1].statements.count;
}

/* Whether so many functions have the same names that it may be one program. */
bool rebuild_is_plausible(const struct rebuild *rebuild);

/* These two return NULL if there is no memory. */
const struct source_line *rebuild_line(struct rebuild *rebuild, int side,
				       const struct statement *statement);
const struct routine *rebuild_routine(struct rebuild *rebuild, int side,
				      const struct function *function);

#endif
