/* SPDX-License-Identifier: GPL-2.0 */
/* dstrace show --callers: each distinct stack that reached a function, with its count. */
#ifndef CALLERS_H
#define CALLERS_H

#include "common/filter.h"

struct callers_request {
	const char *function; /* a pattern */
	struct filter *filter;
	uint64_t last; /* branches of each thread; 0 for all */
	bool json;
};

/* Prints on standard output, and returns the exit status. */
int callers_print(struct dstrace_trace *trace, const struct callers_request *request);

#endif
