// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "perf_read/file_notes.h"
#include "base/error.h"
#include "perf_file/file_notes.h"

static int load_jit_part(struct dstrace_trace *trace, struct record *record, pid_t pid,
			 struct dstrace_error *error)
{
	struct saved_jit_part part = { .position = record->offset, .pid = pid };
	struct finder *finder = &trace->finder;
	size_t count = finder->jit_parts.count;
	uint64_t size;

	/* After a damaged index, a scan comes to the same notes again. */
	if (count && finder->jit_parts.at[count - 1].position >= part.position)
		return 0;
	if (!record_take(record, &size, sizeof(size)) || !size || size > record->left)
		return records_damaged(&trace->records, record->offset, error);
	part.bytes = (struct bytes){ malloc(size), size };
	if (part.bytes.at && record_take(record, part.bytes.at, size) &&
	    array_add(&finder->jit_parts, part))
		return 0;
	free(part.bytes.at);
	return dstrace_no_memory(error);
}

int file_notes_load(struct dstrace_trace *trace, struct record *record, const struct note *note,
		    struct dstrace_error *error)
{
	if (note->kind == NOTE_JIT_MAP)
		return load_jit_part(trace, record, note->pid, error);
	if (note->kind != NOTE_FILE)
		return 0;
	if (!record_take(record, &trace->noted_digest, sizeof(trace->noted_digest)))
		return records_damaged(&trace->records, record->offset, error);
	trace->has_noted_digest = true;
	trace->finder.saves_jit_maps = true;
	return 0;
}

struct file_proof file_notes_proof(struct dstrace_trace *trace, const struct record *record,
				   const struct mmap2_record *mmap)
{
	bool noted = trace->has_noted_digest;

	trace->has_noted_digest = false;
	if (noted)
		return (struct file_proof){ .noted = true, .digest = trace->noted_digest };
	if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		return (struct file_proof){ 0 };
	return (struct file_proof){ .inode = mmap->inode, .generation = mmap->generation };
}
