/* SPDX-License-Identifier: GPL-2.0 */
/* The PEBS suite of ds_selftest. */
#ifndef DSTRACE_PEBS_SELFTEST_H
#define DSTRACE_PEBS_SELFTEST_H

#include "selftest/case.h"

extern const struct selftest_suite pebs_selftest;

#endif /* DSTRACE_PEBS_SELFTEST_H */
