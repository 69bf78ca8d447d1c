/* SPDX-License-Identifier: GPL-2.0 */
/* The BTS suite of ds_selftest. */
#ifndef DSTRACE_BTS_SELFTEST_H
#define DSTRACE_BTS_SELFTEST_H

#include "selftest/case.h"

extern const struct selftest_suite bts_selftest;

#endif /* DSTRACE_BTS_SELFTEST_H */
