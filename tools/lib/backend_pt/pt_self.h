/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Decoding the Processor Trace of this very process, with no recording in between. */
#ifndef DSTRACE_BACKEND_PT_PT_SELF_H
#define DSTRACE_BACKEND_PT_PT_SELF_H

#include <linux/dstrace.h>

#include "pt/pt_flow.h"

struct own_pt;

/* It knows what is mapped now. NULL if there is no memory. */
struct own_pt *own_pt_open(const struct dstrace_ioc_info *info);

/* These return false if there is no memory. */
bool own_pt_map(struct own_pt *pt, const struct dstrace_log_map *map);
bool own_pt_feed(struct own_pt *pt, const void *bytes, size_t size);

/* Returns 1 and a batch, 0 once all that was fed is decoded, or -ENOMEM. */
int own_pt_next(struct own_pt *pt, struct pt_batch *batch);

/* After a gap: decoding goes on at the next PSB. */
void own_pt_break(struct own_pt *pt);

/* @pt may be NULL. */
void own_pt_close(struct own_pt *pt);

#endif
