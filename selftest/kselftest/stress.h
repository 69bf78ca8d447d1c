/* SPDX-License-Identifier: GPL-2.0 */
/* The rounds of the stress test. Each runs in a process of its own, which may be killed. */
#ifndef KSELFTEST_STRESS_H
#define KSELFTEST_STRESS_H

#include "dice.h"
#include "reader.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

#define NR_UNITS (DSTRACE_UNIT_PEBS + 1)
#define LOCKABLE (4096 * KIB)

/* In memory that all rounds share. */
struct totals {
	unsigned long lifetimes[NR_UNITS];
	unsigned long audits;
};

extern struct totals *totals;
extern struct dstrace_ioc_info units[NR_UNITS];

static inline void count(unsigned long *total)
{
	__atomic_fetch_add(total, 1, __ATOMIC_RELAXED);
}

void monkey_round(struct dice *dice);
void audit_round(struct dice *dice);
void brief_round(struct dice *dice);

#endif
