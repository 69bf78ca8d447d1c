/* SPDX-License-Identifier: GPL-2.0 */
/* The PT suite of ds_selftest. */
#ifndef DSTRACE_PT_SELFTEST_H
#define DSTRACE_PT_SELFTEST_H

#include "selftest/case.h"

extern const struct selftest_suite pt_selftest;

#endif /* DSTRACE_PT_SELFTEST_H */
