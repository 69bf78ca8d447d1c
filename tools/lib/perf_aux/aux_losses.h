/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The gaps in one AUX stream of a file that perf wrote. perf copies the PERF_RECORD_AUX that tells
 * of a gap before the data that led up to the gap. So each gap is kept here until that chunk comes.
 */
#ifndef DSTRACE_PERF_AUX_AUX_LOSSES_H
#define DSTRACE_PERF_AUX_AUX_LOSSES_H

#include "base/array.h"
#include "perf_file/format.h"

struct loss {
	uint64_t offset; /* in the stream */
	enum dstrace_loss reason;
};

/* It starts as all zeros, and ends with free(list.at). */
struct losses {
	ARRAY(struct loss) list;
	size_t taken;
};

/*
 * Its reason is 0 if @aux tells of no loss. PARTIAL says that VMX stopped PT somewhere in the data.
 */
static inline struct loss loss_after(const struct aux_record *aux)
{
	struct loss loss = { .offset = aux->stream_offset + aux->size };

	if (aux->flags & PERF_AUX_FLAG_TRUNCATED)
		loss.reason = DSTRACE_LOSS_OVERFLOW;
	else if (aux->flags & PERF_AUX_FLAG_PARTIAL)
		loss.reason = DSTRACE_LOSS_BUSY;
	return loss;
}

/* Takes the next loss, unless it lies past the @size bytes at @start. Its offset is from there. */
static inline bool losses_take(struct losses *losses, uint64_t start, uint64_t size,
			       struct loss *loss)
{
	if (losses->taken == losses->list.count)
		return false;
	*loss = losses->list.at[losses->taken];
	loss->offset = loss->offset > start ? loss->offset - start : 0;
	if (loss->offset > size)
		return false;
	losses->taken++;
	return true;
}

#endif
