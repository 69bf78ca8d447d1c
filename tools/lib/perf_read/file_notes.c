// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "perf_read/file_notes.h"
#include "perf_file/file_notes.h"

int file_notes_load(struct dstrace_trace *trace, struct record *record, const struct note *note,
		    struct dstrace_error *error)
{
	if (note->kind != NOTE_FILE)
		return 0;
	if (!record_take(record, &trace->noted_digest, sizeof(trace->noted_digest)))
		return records_damaged(&trace->records, record->offset, error);
	trace->noted_mapping = record->next;
	return 0;
}

struct file_proof file_notes_proof(const struct dstrace_trace *trace, const struct record *record,
				   const struct mmap2_record *mmap)
{
	if (trace->noted_mapping == record->offset)
		return (struct file_proof){ .noted = true, .digest = trace->noted_digest };
	if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		return (struct file_proof){ 0 };
	return (struct file_proof){ .inode = mmap->inode, .generation = mmap->generation };
}
