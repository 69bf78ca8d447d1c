// SPDX-License-Identifier: GPL-2.0
/* The columns are as wide as the rows need, up to a limit that suits a screen. */
#include <inttypes.h>
#include <sys/param.h>

#include "names.h"
#include "notes.h"
#include "print/numbers.h"
#include "rows_print.h"

#define FUNCTION_COLUMNS 24
#define TEXT_COLUMNS	 72
/* Notes line up after texts of up to this width. */
#define NOTES_COLUMN 44
#define MOST_LEVELS  4

struct cells {
	char function[NAME_ROOM + 2 * MOST_LEVELS];
	char line[NAME_ROOM];
	char text[ESCAPED_SIZE(TEXT_COLUMNS) + 8];
};

struct layout {
	size_t shallowest;
	int function;
	int line;
	int text;
};

static int width_of(const char *text)
{
	return count_columns(text, text + strlen(text));
}

static void fill_cells(struct cells *cells, struct show *show, const struct step *step,
		       const struct layout *layout)
{
	const struct place *place = step->place;
	size_t indent = 2 * MIN(step->depth - layout->shallowest, MOST_LEVELS);
	char *to = (char *)memset(cells->function, ' ', indent) + indent;

	*cells->line = *cells->text = '\0';
	if (place->is_passed)
		*to = '\0';
	else if (!place->file && place->location->part)
		to = put_brief_name(to, place->location->part, FUNCTION_COLUMNS);
	else if (place->function)
		to = put_brief_name(to, place->function, FUNCTION_COLUMNS);
	else
		to = put_brief_location(to, place->location, step->address, FUNCTION_COLUMNS);
	if (!place->file) {
		if (place->location->function)
			*put_hex(put_literal(to, "+"), place->location->function_offset) = '\0';
		return;
	}
	put_file_and_line(cells->line, place->file, place->line);
	put_clipped(cells->text, place_text(place, show) ?: "", TEXT_COLUMNS);
}

static bool is_line(const struct row *row)
{
	return row->step && row->step->kind == STEP_LINE;
}

static struct layout lay_out(const struct rows *rows, struct show *show)
{
	struct layout layout = { .shallowest = SIZE_MAX };
	struct cells cells;

	for (const struct row *row = rows->at; row < rows->at + rows->count; row++) {
		if (is_line(row))
			layout.shallowest = MIN(layout.shallowest, row->step->depth);
	}
	for (const struct row *row = rows->at; row < rows->at + rows->count; row++) {
		if (!is_line(row))
			continue;
		fill_cells(&cells, show, row->step, &layout);
		layout.function = MAX(layout.function, width_of(cells.function));
		layout.line = MAX(layout.line, width_of(cells.line));
		if (row->step->event_count && width_of(cells.text) <= NOTES_COLUMN)
			layout.text = MAX(layout.text, width_of(cells.text));
	}
	return layout;
}

static void print_step(struct show *show, const struct step *step, const struct layout *layout)
{
	const struct palette *palette = show->printer.palette;
	struct output *out = &show->printer.out;
	struct cells cells;
	int blanks;

	fill_cells(&cells, show, step, layout);
	output_printf(out, "%s%s%s", palette->function, cells.function, palette->plain);
	blanks = layout->function - width_of(cells.function) + 2;
	if (*cells.line) {
		output_printf(out, "%*s%s%s%s", blanks, "", palette->place, cells.line,
			      palette->plain);
		blanks = 0;
	}
	blanks += layout->line ? layout->line - width_of(cells.line) + 2 : 0;
	if (*cells.text) {
		output_printf(out, "%*s%s", blanks, "", cells.text);
		blanks = 0;
	}
	blanks += layout->text || *cells.text ? MAX(layout->text - width_of(cells.text), 0) + 2 : 0;
	notes_print(show, step, blanks);
}

static void print_row(struct show *show, const struct row *row, const struct layout *layout)
{
	const struct palette *palette = show->printer.palette;
	struct output *out = &show->printer.out;
	char count[COUNT_ROOM];

	if (row->step || row->in_loop)
		output_printf(out, row->in_loop ? "| " : "  ");
	if (!row->step)
		output_printf(out, "%s×%s%s%s%s", palette->note, format_count(count, row->rounds),
			      row->or_more ? " or more" : "",
			      row->is_recursion ? ", recursively" : "", palette->plain);
	else if (row->step->kind == STEP_LEFT_OUT)
		output_printf(
			out, "%*s...",
			(int)(2 * MIN(row->step->depth - MIN(row->step->depth, layout->shallowest),
				      MOST_LEVELS)),
			"");
	else if (row->step->kind == STEP_SWITCH && row->step->count)
		output_printf(out, "%s... switch to fiber %" PRIu64 "%s", palette->note,
			      row->step->count, palette->plain);
	else if (row->step->kind == STEP_SWITCH)
		output_printf(out, "%s... switch to the stack of the thread%s", palette->note,
			      palette->plain);
	else if (row->step->kind == STEP_GAP)
		output_printf(out, "%s*** gap (%s): %s ***%s", palette->alarm,
			      dstrace_loss_name(row->step->loss),
			      dstrace_loss_info(row->step->loss)->explanation, palette->plain);
	else
		print_step(show, row->step, layout);
	output_printf(out, "\n");
}

void rows_print(const struct rows *rows, struct show *show)
{
	struct layout layout = lay_out(rows, show);

	for (size_t i = rows->count; i--;)
		print_row(show, &rows->at[i], &layout);
}
