// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "decode/bts.h"

static bool is_empty(const struct bts_record *record)
{
	return !record->from && !record->to;
}

size_t bts_decode(const struct bts_record *records, size_t count, bool more, enum bts_zero zero,
		  struct dstrace_branch *branches)
{
	struct dstrace_branch *branch = branches;

	for (size_t i = 0; i < count; i++) {
		const struct bts_record *record = &records[i];

		*branch = (struct dstrace_branch){ .from = record->from, .to = record->to };
		if (is_empty(record))
			continue;
		if (!record->from && zero != BTS_ZERO_IS_NULL) {
			branch->flags = DSTRACE_BRANCH_FROM_HIDDEN;
		} else if (!record->to && zero != BTS_ZERO_IS_NULL) {
			bool faulted = zero == BTS_ZERO_IS_KERNEL_OR_FAULT &&
				       (i + 1 < count || more) && is_empty(record + 1);

			branch->flags = faulted ? 0 : DSTRACE_BRANCH_TO_HIDDEN;
		}
		branch++;
	}
	return branch - branches;
}

size_t bts_skip_to_last(const struct bts_record *records, size_t count, uint64_t *wanted)
{
	while (count && *wanted)
		*wanted -= !is_empty(&records[--count]);
	return count;
}
