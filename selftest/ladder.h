/* SPDX-License-Identifier: GPL-2.0 */
/* The ladder: code with a known sequence of branches. One run of it is a climb. */
#ifndef DSTRACE_SELFTEST_LADDER_H
#define DSTRACE_SELFTEST_LADDER_H

#include "selftest/case.h"

#define LADDER_BRANCHES	1024

extern const char dstrace_ladder[];

void ladder_climb(void);
bool ladder_holds(u64 address);
int ladder_check(struct selftest_run *run, const struct dstrace_bts_record *records, size_t count,
		 unsigned int climbs);

#endif /* DSTRACE_SELFTEST_LADDER_H */
