/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_BTS_MELTDOWN_H
#define DSTRACE_BTS_MELTDOWN_H

#include <linux/dstrace.h>

int bts_exposure_check(struct dstrace_refusal *why);
int bts_exposure_get(struct dstrace_refusal *why);
void bts_exposure_put(void);

/* On each CPU, in a task, with interrupts off. */
void bts_exposure_watch_cpu(void);
void bts_exposure_leave_cpu(void);

/* With the CPU locked: at a start, after the stop, and once the sink has the records. */
void bts_exposure_begin(bool stores_kernel);
void *bts_exposure_gather(size_t size);
void bts_exposure_wipe(size_t size);

#endif /* DSTRACE_BTS_MELTDOWN_H */
