/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_BTS_RECORDS_H
#define DSTRACE_BTS_RECORDS_H

#include <linux/types.h>

void dstrace_bts_widen(void *buffer, size_t count);

#endif /* DSTRACE_BTS_RECORDS_H */
