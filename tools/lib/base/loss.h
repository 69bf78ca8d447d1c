/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The reasons for a gap in a trace. A new one is a value of enum dstrace_loss and a row in loss.c.
 */
#ifndef DSTRACE_BASE_LOSS_H
#define DSTRACE_BASE_LOSS_H

#include <linux/dstrace.h>

#include <dstrace/base.h>

/* Whether branches or samples are missing at such a gap, so that decoding cannot go across it. */
static inline bool loss_lost_data(enum dstrace_loss reason)
{
	return dstrace_loss_info(reason)->lost_data;
}

/* Whether dstrace_recorder_status.gaps counts such a gap. */
bool loss_is_counted(enum dstrace_loss reason);

/* The reason of a DSTRACE_LOG_GAP record. One from a later module counts as an overflow. */
enum dstrace_loss loss_of_gap(enum dstrace_gap_reason gap);

#endif
