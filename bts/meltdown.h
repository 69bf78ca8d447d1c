/* SPDX-License-Identifier: GPL-2.0 */
/* Hiding the BTS buffer's records from Meltdown. */
#ifndef DSTRACE_BTS_MELTDOWN_H
#define DSTRACE_BTS_MELTDOWN_H

#include <linux/dstrace.h>

int bts_meltdown_check(struct dstrace_refusal *why);
int bts_meltdown_get(struct dstrace_refusal *why);
void bts_meltdown_put(void);

/* On each CPU, in a task, with interrupts off. */
void bts_meltdown_watch_cpu(void);
void bts_meltdown_leave_cpu(void);

/* With the CPU locked: at a start, after the stop, and once the sink has the records. */
void bts_meltdown_begin(bool stores_secrets);
void *bts_meltdown_gather(size_t size);
void bts_meltdown_wipe(size_t size);

#endif /* DSTRACE_BTS_MELTDOWN_H */
