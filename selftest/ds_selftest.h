/* SPDX-License-Identifier: GPL-2.0 */
/* Running ds_selftest. */
#ifndef DSTRACE_SELFTEST_DS_SELFTEST_H
#define DSTRACE_SELFTEST_DS_SELFTEST_H

#include "core/base/backend.h"

/* The outcome of ds_selftest. */
struct dstrace_report {
	char *ktap;		/* for kvfree() */
	unsigned int passed;
	unsigned int failed;
	unsigned int skipped;
};

int ds_selftest(struct dstrace_report *report);
void ds_selftest_backend(const struct dstrace_backend *backend);

#endif /* DSTRACE_SELFTEST_DS_SELFTEST_H */
