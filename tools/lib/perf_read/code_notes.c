// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "perf_read/code_notes.h"
#include "base/error.h"
#include "model/kernel_code.h"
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

static bool add_version(struct machine *machine, const struct code_copy *given)
{
	struct code_copy *copy = arena_alloc(&machine->arena, sizeof(*copy));

	if (copy)
		*copy = *given;
	return copy &&
	       versions_add(&machine->versions, copy->position, copy->pid, copy->address, copy);
}

static int load_copy(struct dstrace_trace *trace, struct record *record, const struct note *note,
		     struct dstrace_error *error)
{
	struct code_copy copy = { .position = record->offset, .pid = note->pid };
	bool is_version = note->kind == NOTE_CODE_VERSION;
	struct note_code code;

	if (!record_take(record, &code, sizeof(code)) || code.packed_size > record->left ||
	    !code.packed_size || !code.size || code.size > CODE_NOTE_BYTES ||
	    (is_version && (code.size != CODE_PAGE_SIZE || code.address % CODE_PAGE_SIZE)))
		return records_damaged(&trace->records, record->offset, error);
	copy.address = code.address;
	copy.size = code.size;
	copy.packed_size = code.packed_size;
	copy.offset = record->next - record->left;
	if (!(is_version ? add_version : machine_add_copy)(&trace->machine, &copy))
		return dstrace_no_memory(error);
	return 0;
}

static bool add_range(struct machine *machine, uint64_t position, const struct note *note,
		      struct note_range range)
{
	struct versions *versions = &machine->versions;
	bool is_late = machine->kernel_copied && note->time >= machine->kernel_copied;

	switch (note->kind) {
	case NOTE_CODE_DOUBT:
		if (note->pid == -1 && note->time < machine->kernel_copied &&
		    !versions_doubt_kernel_copy(versions, range.address, range.size))
			return false;
		return versions_doubt(versions, position, note->pid, range.address, range.size);
	case NOTE_CODE_GONE:
		return versions_add(versions, position, note->pid, range.address, NULL);
	case NOTE_CODE_LOST:
		return versions_lose(versions, position) &&
		       (note->pid != -1 || kernel_code_forget(machine, position));
	case NOTE_MAPPINGS_LOST:
		return machine_forget_mappings(machine, position, note->pid);
	default:
		return kernel_code_load(machine, position, is_late ? KERNEL_DATED : KERNEL_EARLY,
					range.address, range.address + range.size);
	}
}

static int load_range(struct dstrace_trace *trace, struct record *record, const struct note *note,
		      struct dstrace_error *error)
{
	bool is_empty = note->kind == NOTE_CODE_LOST || note->kind == NOTE_MAPPINGS_LOST;
	struct note_range range;

	if (!record_take(record, &range, sizeof(range)) ||
	    (!is_empty && range.address + range.size <= range.address))
		return records_damaged(&trace->records, record->offset, error);
	if (!add_range(&trace->machine, record->offset, note, range))
		return dstrace_no_memory(error);
	return 0;
}

int code_notes_load(struct dstrace_trace *trace, struct record *record, const struct note *note,
		    struct dstrace_error *error)
{
	uint64_t *copied = &trace->machine.kernel_copied;

	switch (note->kind) {
	case NOTE_CODE:
	case NOTE_CODE_VERSION:
		return load_copy(trace, record, note, error);
	case NOTE_VDSO:
	case NOTE_KALLSYMS:
		return load_bytes(trace, record, note->kind, error);
	case NOTE_CODE_DOUBT:
	case NOTE_CODE_GONE:
	case NOTE_CODE_LOST:
	case NOTE_MAPPINGS_LOST:
	case NOTE_KERNEL_LOADED:
		return load_range(trace, record, note, error);
	case NOTE_KERNEL_COPIED:
		if (!record_take(record, copied, sizeof(*copied)))
			return records_damaged(&trace->records, record->offset, error);
		return 0;
	default:
		return 0;
	}
}
