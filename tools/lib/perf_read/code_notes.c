// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "perf_read/code_notes.h"
#include "base/error.h"
#include "perf_file/code_notes.h"

static int load_bytes(struct dstrace_trace *trace, struct record *record, enum note_kind kind,
		      struct dstrace_error *error)
{
	struct machine *machine = &trace->machine;
	struct bytes bytes;
	uint64_t size;

	if (!record_take(record, &size, sizeof(size)) || size > record->left)
		return records_damaged(&trace->records, record->offset, error);
	bytes = (struct bytes){ arena_alloc(&machine->arena, size), size };
	if (!bytes.at || !record_take(record, bytes.at, size) ||
	    !(kind == NOTE_VDSO ? array_add(&machine->vdso_images, bytes)
				: array_add(&machine->kallsyms, bytes)))
		return dstrace_no_memory(error);
	return 0;
}

static int load_copy(struct dstrace_trace *trace, struct record *record, const struct note *note,
		     struct dstrace_error *error)
{
	struct code_copy copy = { .position = record->offset, .pid = note->pid };
	struct note_code code;

	if (!record_take(record, &code, sizeof(code)) || code.packed_size > record->left ||
	    !code.packed_size || !code.size || code.size > CODE_NOTE_BYTES)
		return records_damaged(&trace->records, record->offset, error);
	copy.address = code.address;
	copy.size = code.size;
	copy.packed_size = code.packed_size;
	copy.offset = record->next - record->left;
	return machine_add_copy(&trace->machine, &copy) ? 0 : dstrace_no_memory(error);
}

int code_notes_load(struct dstrace_trace *trace, struct record *record, const struct note *note,
		    struct dstrace_error *error)
{
	if (note->kind == NOTE_CODE)
		return load_copy(trace, record, note, error);
	if (note->kind == NOTE_VDSO || note->kind == NOTE_KALLSYMS)
		return load_bytes(trace, record, note->kind, error);
	return 0;
}
