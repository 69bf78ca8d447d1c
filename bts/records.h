/* SPDX-License-Identifier: GPL-2.0 */
/* Converting the hardware's BTS records to those that a sink gets. */
#ifndef DSTRACE_BTS_RECORDS_H
#define DSTRACE_BTS_RECORDS_H

#include <linux/types.h>

void dstrace_bts_widen(void *buffer, size_t count);

#endif /* DSTRACE_BTS_RECORDS_H */
