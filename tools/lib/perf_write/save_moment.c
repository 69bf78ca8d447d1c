// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "perf_file/moment_notes.h"
#include "perf_write/save_moment.h"

#define NOTE_HEADERS (sizeof(struct perf_event_header) + sizeof(struct note))
/* A stack leaves so much of the file for the mappings and moments of other threads. */
#define SPARED_BYTES (16 << 10)

struct whole_note {
	struct note_moment head;
	struct note_state state;
	struct note_stack stack[MOST_STACK_NOTES];
};

struct packed_stack {
	uint64_t size;
	char bytes[ZSTD_COMPRESSBOUND(STACK_NOTE_BYTES) + 8];
};

struct notes {
	struct whole_note moment;
	struct packed_stack packed;
};

static size_t size_of(const struct whole_note *note)
{
	if (note->head.kind == DSTRACE_MOMENT_EXIT)
		return sizeof(note->head);
	return offsetof(struct whole_note, stack) + note->state.stack_notes * sizeof(*note->stack);
}

static bool has_room(struct sink *sink, size_t size)
{
	return !sink->failure && sink_room(sink, size) >= size;
}

static bool save_piece(struct sink *sink, const struct dstrace_origin *at, struct notes *notes,
		       uint64_t address, const char *bytes, size_t size)
{
	struct whole_note *moment = &notes->moment;
	struct packed_stack *packed = &notes->packed;
	size_t note_size;

	packed->size = ZSTD_compress(packed->bytes, sizeof(packed->bytes) - 8, bytes, size, 1);
	if (ZSTD_isError(packed->size) || moment->state.stack_notes == MOST_STACK_NOTES)
		return false;
	memset(packed->bytes + packed->size, 0, 8);
	note_size = sizeof(packed->size) + sink_padded(packed->size);
	if (!has_room(sink, note_size + size_of(moment) + SPARED_BYTES))
		return false;
	moment->stack[moment->state.stack_notes++] =
		(struct note_stack){ sink_offset(sink), address, size };
	sink_put_note(sink, at, (unsigned int)NOTE_STACK, packed, note_size);
	return true;
}

static void save_part(struct sink *sink, const struct dstrace_origin *at, struct notes *notes,
		      const struct dstrace_stack_part *part)
{
	for (uint64_t done = 0; done < part->size; done += STACK_NOTE_BYTES) {
		if (!save_piece(sink, at, notes, part->address + done,
				(const char *)part->bytes + done,
				MIN(part->size - done, STACK_NOTE_BYTES)))
			return;
	}
}

static void fill_state(struct note_state *state, const struct dstrace_moment *moment)
{
	*state = (struct note_state){
		.flags = (moment->is_32_bit ? NOTE_MOMENT_32_BIT : 0) |
			 (moment->has_address ? NOTE_MOMENT_HAS_ADDRESS : 0),
		.register_mask = moment->register_mask,
		.signal = moment->signal,
		.code = moment->code,
		.memory = moment->memory,
		.waits_for = moment->waits_for,
		.address = moment->address,
		.faults = moment->faults,
		.call = moment->call,
	};
	memcpy(state->arguments, moment->arguments, sizeof(state->arguments));
	memcpy(state->registers, moment->registers, sizeof(state->registers));
}

void save_moment(struct sink *sink, const struct dstrace_origin *at, uint64_t place,
		 const struct dstrace_moment *moment, const struct dstrace_stack_part *stack,
		 size_t parts)
{
	struct notes *notes = malloc(sizeof(*notes));
	struct whole_note *note;

	if (!notes) {
		sink->failure = sink->failure ?: -ENOMEM;
		return;
	}
	note = &notes->moment;
	note->head = (struct note_moment){ place, moment->kind, moment->status };
	fill_state(&note->state, moment);
	for (size_t i = 0; i < parts && moment->kind != DSTRACE_MOMENT_EXIT; i++)
		save_part(sink, at, notes, &stack[i]);
	if (has_room(sink, NOTE_HEADERS + size_of(note))) {
		sink_index_next(sink);
		sink_put_note(sink, at, (unsigned int)NOTE_MOMENT, note, size_of(note));
	}
	free(notes);
}
