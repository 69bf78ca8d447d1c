// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "perf/cursor.h"

double dstrace_cursor_progress(const struct dstrace_cursor *cursor)
{
	const struct step *step = &cursor->step;
	uint64_t done = step->data_offset ? step->data_offset : step->position;
	uint64_t size = cursor->trace->records.file_size;

	return done < size ? (double)done / size : 1;
}
