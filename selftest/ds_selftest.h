/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_DS_SELFTEST_H
#define DSTRACE_DS_SELFTEST_H

#include "core/device.h"

int ds_selftest(struct dstrace_report *report);

#endif /* DSTRACE_DS_SELFTEST_H */
