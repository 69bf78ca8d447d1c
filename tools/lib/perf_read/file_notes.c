// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <sys/sysmacros.h>

#include "base/error.h"
#include "perf_file/file_notes.h"
#include "perf_read/file_notes.h"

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

static int load_late_file(struct dstrace_trace *trace, struct record *record,
			  struct dstrace_error *error)
{
	const struct table *objects = &trace->machine.objects_by_hash;
	struct note_late_file note;

	if (!record_take(record, &note, sizeof(note)) || !note.file.ticket)
		return records_damaged(&trace->records, record->offset, error);
	for (size_t i = 0; i < objects->room; i++) {
		for (struct object *object = objects->slots[i].value; object;
		     object = object->same_hash) {
			if (object->proof.ticket != note.file.ticket)
				continue;
			build_id_set(&object->build_id, note.build_id, note.build_id_size);
			memcpy(&object->proof.digest, note.file.digest, sizeof(note.file.digest));
			object->proof.ticket = 0;
		}
	}
	return 0;
}

static int load_file(struct dstrace_trace *trace, struct record *record,
		     struct dstrace_error *error)
{
	struct note_file note;

	if (!record_take(record, &note, sizeof(note)))
		return records_damaged(&trace->records, record->offset, error);
	trace->next_proof = (struct file_proof){ .noted = true, .ticket = note.ticket };
	memcpy(&trace->next_proof.digest, note.digest, sizeof(note.digest));
	trace->finder.saves_jit_maps = true;
	return 0;
}

int file_notes_load(struct dstrace_trace *trace, struct record *record, const struct note *note,
		    struct dstrace_error *error)
{
	if (note->kind == NOTE_FILE)
		return load_file(trace, record, error);
	if (note->kind == NOTE_LATE_FILE)
		return load_late_file(trace, record, error);
	return note->kind == NOTE_JIT_MAP ? load_jit_part(trace, record, note->pid, error) : 0;
}

struct file_proof file_notes_proof(struct dstrace_trace *trace, const struct record *record,
				   const struct mmap2_record *mmap)
{
	struct file_proof noted = trace->next_proof;

	trace->next_proof.noted = false;
	if (noted.noted)
		return noted;
	if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		return (struct file_proof){ 0 };
	return (struct file_proof){ .device = makedev(mmap->major, mmap->minor),
				    .inode = mmap->inode,
				    .generation = mmap->generation };
}
