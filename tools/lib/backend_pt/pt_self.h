/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Decoding the Processor Trace of this very process, with no recording in between. */
#ifndef DSTRACE_BACKEND_PT_PT_SELF_H
#define DSTRACE_BACKEND_PT_PT_SELF_H

#include <linux/dstrace.h>

#include "pt/pt_flow.h"

struct pt_self;

/* It knows what is mapped now. NULL if there is no memory. */
struct pt_self *pt_self_open(const struct dstrace_ioc_info *info);

/* These return false if there is no memory. */
bool pt_self_map(struct pt_self *pt, const struct dstrace_log_map *map);
bool pt_self_feed(struct pt_self *pt, const void *bytes, size_t size);

/* Returns 1 and a batch, 0 once all that was fed is decoded, or -ENOMEM. */
int pt_self_next(struct pt_self *pt, struct pt_batch *batch);

/* After a gap: decoding goes on at the next PSB. */
void pt_self_resync(struct pt_self *pt);

/* @pt may be NULL. */
void pt_self_close(struct pt_self *pt);

#endif
