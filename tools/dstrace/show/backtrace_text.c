// SPDX-License-Identifier: GPL-2.0
/*
 * Frames become rows: one for each inlined call and one for the frame, numbered as by a debugger.
 * A recursion keeps the rows of one round. In a brief stack, a run of the system's rows is one.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "backtrace_cause.h"
#include "backtrace_text.h"
#include "common/array.h"
#include "common/own_code.h"
#include "print/numbers.h"
#include "repeats.h"

#define NAME_COLUMNS	 40
#define BRIEF_NAME_BYTES 72

enum row_kind {
	ROW_FRAME,
	ROW_ROUNDS,
	ROW_TOO_DEEP
};

/* The lower ones are folded first. */
enum owner {
	OWNER_RUNTIME,
	OWNER_LIBRARY,
	OWNER_PROGRAM
};

struct row {
	enum row_kind kind;
	uint64_t number; /* of a frame, or of the next one */
	uint64_t count;	 /* of rounds or calls; for a frame, of the rows folded into it */
	const struct backtrace_frame *frame;
	const char *inlined; /* the function, or NULL for the frame's own */
	const char *file;
	unsigned int line;
	bool repeated;
	bool folds_callers;
};

struct rows {
	struct printer *printer;
	struct row *at;
	size_t count;
	size_t room;
	uint64_t number; /* of the next frame */
};

static void add_row(struct rows *rows, struct row row)
{
	struct row *at = array_grow(rows->at, &rows->room, rows->count, sizeof(*at));

	if (!at) {
		rows->printer->out.failure = ENOMEM;
		return;
	}
	row.number = rows->number;
	rows->number += row.kind == ROW_FRAME;
	rows->at = at;
	at[rows->count++] = row;
}

static void add_frame(struct rows *rows, const struct backtrace_frame *frame, bool repeated)
{
	const struct dstrace_inlined *call = printer_inlined(rows->printer, frame->location);
	struct row row = { .frame = frame,
			   .file = frame->location->file,
			   .line = frame->location->line,
			   .repeated = repeated };

	for (; call; call = call->outer) {
		row.inlined = call->function;
		add_row(rows, row);
		row.file = call->call_file;
		row.line = call->call_line;
	}
	row.inlined = NULL;
	add_row(rows, row);
}

static void add_frames(struct rows *rows, const struct backtrace_frame *frames, size_t count)
{
	/* Outermost first, since repeats are found at the end. */
	struct repeat_key *keys = calloc(count + 1, sizeof(*keys));

	if (!keys) {
		rows->printer->out.failure = ENOMEM;
		return;
	}
	for (size_t i = 0; i < count; i++)
		keys[count - 1 - i] = (struct repeat_key){
			frames[i].address,
			frames[i].guessed | frames[i].depth_guessed << 1 | frames[i].disputed << 2 |
				frames[i].fiber_guessed << 3,
			frames[i].from_memory,
		};
	while (count) {
		struct repeat repeat = repeat_at_end(keys, count);
		uint64_t first = rows->number;

		if (repeat.rounds > 1)
			add_row(rows, (struct row){ .kind = ROW_ROUNDS, .count = repeat.rounds });
		for (size_t i = 0; i < repeat.length; i++)
			add_frame(rows, &frames[i], repeat.rounds > 1);
		rows->number = first + (rows->number - first) * repeat.rounds;
		frames += repeat.length * repeat.rounds;
		count -= repeat.length * repeat.rounds;
	}
	free(keys);
}

static enum owner owner_of(const struct row *row)
{
	const struct dstrace_location *location = row->frame->location;

	if (is_system_object(location->object))
		return is_runtime_object(location->object) ? OWNER_RUNTIME : OWNER_LIBRARY;
	return (row->file ? is_system_source(row->file) : is_system_function(location))
		       ? OWNER_RUNTIME
		       : OWNER_PROGRAM;
}

/* The index after the run of rows from @first on that can be folded into one. */
static size_t end_of_run(const struct rows *rows, size_t first, enum owner highest)
{
	size_t end = first;

	while (end < rows->count) {
		const struct row *row = &rows->at[end];

		if (row->kind != ROW_FRAME || owner_of(row) > highest ||
		    row->repeated != rows->at[first].repeated)
			break;
		end++;
		if (!row->inlined && (row->frame->entry == DSTRACE_ENTRY_SIGNAL ||
				      row->frame->disputed || row->frame->fault))
			break;
	}
	return end;
}

/* A run keeps the row that the program called; at the stack's end, the one that called it. */
static void fold(struct rows *rows, enum owner highest)
{
	size_t kept = 0, end;

	if (end_of_run(rows, 0, highest) == rows->count)
		return;
	for (size_t i = 0; i < rows->count; i = end) {
		uint64_t folded = 0;
		struct row row;

		end = end_of_run(rows, i, highest);
		if (end <= i + 1) {
			end = i + 1;
			rows->at[kept++] = rows->at[i];
			continue;
		}
		for (size_t j = i; j < end; j++)
			folded += 1 + rows->at[j].count;
		row = rows->at[end == rows->count ? i : end - 1];
		row.folds_callers = end == rows->count;
		row.count = folded - 1;
		rows->at[kept++] = row;
	}
	rows->count = kept;
}

/* Cuts the escaped name from @name to @end, between two characters. Returns its new end. */
static char *shorten(char *name, char *end)
{
	if (end - name <= BRIEF_NAME_BYTES)
		return end;
	end = name + BRIEF_NAME_BYTES - strlen("...");
	while (end > name && (*end & 0xc0) == 0x80)
		end--;
	return put_literal(end, "...");
}

static void print_function(struct printer *printer, const struct row *row, bool brief)
{
	const struct dstrace_location *location = row->frame->location;
	const struct palette *palette = printer->palette;
	struct output *out = &printer->out;
	char *name, *end;
	size_t columns;

	output_printf(out, "%c #%-3" PRIu64 " %s", row->repeated ? '|' : ' ', row->number,
		      palette->function);
	name = output_reserve(out, LABEL_MAX);
	end = row->inlined ? put_name(name, row->inlined, escape_for_terminal)
	      : row->file  ? put_function(name, location)
			   : put_offset_base(name, location);
	if (brief)
		end = shorten(name, end);
	if (!row->inlined && !location->function && !location->has_offset)
		end = put_hex(put_literal(end, " "), row->frame->address);
	else if (!row->inlined && location->function && !row->file)
		end = put_hex(put_literal(end, "+"), location->function_offset);
	columns = count_columns(name, end);
	output_commit(out, stpcpy(end, palette->plain));
	if (!row->file)
		return;
	output_printf(out, "%*s %s", columns < NAME_COLUMNS ? (int)(NAME_COLUMNS - columns) : 0, "",
		      palette->place);
	print_name(out, basename(row->file), escape_for_terminal);
	output_printf(out, ":%u%s", row->line, palette->plain);
}

static void print_note(struct printer *printer, bool holds, const char *note)
{
	if (holds)
		output_printf(&printer->out, "  %s(%s)%s", printer->palette->note, note,
			      printer->palette->plain);
}

static void print_frame(struct printer *printer, const struct row *row, bool brief)
{
	const struct backtrace_frame *frame = row->frame;
	char name[SIGNAL_NAME_ROOM];

	print_function(printer, row, brief);
	print_note(printer, row->inlined, "inlined");
	if (!row->inlined) {
		print_note(printer, frame->entry > DSTRACE_ENTRY_CALL && frame->location->object,
			   printer_entry_name(frame->entry));
		print_note(printer, frame->guessed, "guessed");
		print_note(printer, frame->depth_guessed, "depth guessed");
		print_note(printer, frame->fiber_guessed, "fiber guessed");
		print_note(printer, frame->disputed, "the stack disagrees");
		if (frame->fault)
			print_note(printer, true, cause_signal_name(name, frame->fault->signal));
	}
	print_note(printer, frame->inexact, "or a little later");
	print_note(printer, frame->from_memory, "from the stack");
	if (row->count)
		output_printf(&printer->out, "  %s(+%" PRIu64 " %s)%s", printer->palette->note,
			      row->count, row->folds_callers ? "outside" : "inside",
			      printer->palette->plain);
	output_printf(&printer->out, "\n");
}

static void print_row(struct printer *printer, const struct row *row, bool brief)
{
	char count[COUNT_ROOM];

	format_count(count, row->count);
	if (row->kind == ROW_FRAME)
		print_frame(printer, row, brief);
	else if (row->kind == ROW_ROUNDS)
		output_printf(&printer->out, "%s×%s%s\n", printer->palette->note, count,
			      printer->palette->plain);
	else
		output_printf(&printer->out, "  ... %s calls were too deep to follow\n", count);
}

static void print_end(struct output *out, const struct backtrace *backtrace)
{
	const char *why = "";

	if (backtrace->end == DSTRACE_UNWIND_WHOLE)
		return;
	if (backtrace->end == DSTRACE_UNWIND_NO_TABLE)
		why = ", and this code has no unwind table";
	else if (backtrace->end == DSTRACE_UNWIND_BROKEN)
		why = ", and the stack has no valid return address";
	else if (backtrace->moment || backtrace->fault)
		why = ", or in the copy of the stack";
	output_printf(out, "  ... earlier callers are not in the trace%s\n", why);
}

void backtrace_text_print(struct printer *printer, const struct backtrace *backtrace)
{
	size_t inner = backtrace->too_deep ? backtrace->inner : 0, shown;
	size_t most = backtrace->lines ?: SIZE_MAX, notes = backtrace->end != DSTRACE_UNWIND_WHOLE;
	struct rows rows = { .printer = printer };
	char count[COUNT_ROOM];

	add_frames(&rows, backtrace->frames, inner);
	if (backtrace->too_deep)
		add_row(&rows, (struct row){ .kind = ROW_TOO_DEEP, .count = backtrace->too_deep });
	add_frames(&rows, backtrace->frames + inner, backtrace->depth - inner);
	if (backtrace->brief)
		fold(&rows, OWNER_RUNTIME);
	if (backtrace->brief && rows.count + notes > most)
		fold(&rows, OWNER_LIBRARY);
	shown = rows.count + notes > most ? most - 1 : rows.count;
	if (shown && shown < rows.count && rows.at[shown - 1].kind == ROW_ROUNDS)
		shown--;
	for (size_t i = 0; i < shown; i++)
		print_row(printer, &rows.at[i], backtrace->brief);
	if (shown < rows.count) {
		const struct row *next = &rows.at[shown];
		bool has_inner = next->kind == ROW_FRAME && !next->folds_callers;

		output_printf(&printer->out,
			      "  ... and %s more; 'dstrace show --stack' prints them all\n",
			      format_count(count, rows.number - next->number +
							  (has_inner ? next->count : 0)));
	} else {
		print_end(&printer->out, backtrace);
	}
	free(rows.at);
}
