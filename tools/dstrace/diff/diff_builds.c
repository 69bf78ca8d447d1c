// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "common/cli.h"
#include "diff_builds.h"
#include "print/labels.h"
#include "print/terminal.h"
#include "show/source_files.h"

static void print_file_and_line(struct output *out, const struct dstrace_location *location)
{
	const struct palette *colors = terminal_palette(out->fd);

	output_printf(out, "%s", colors->place);
	print_name(out, basename(location->file), escape_for_terminal);
	output_printf(out, ":%u%s", location->line, colors->plain);
}

static void print_place(struct output *out, const struct dstrace_location *location)
{
	const struct palette *colors = terminal_palette(out->fd);

	if (location->file) {
		print_file_and_line(out, location);
		output_printf(out, " in ");
	}
	output_printf(out, "%s", colors->function);
	output_commit(out, (location->file ? put_function : put_offset_base)(
				   output_reserve(out, LABEL_MAX), location));
	if (!location->file && location->function && location->function_offset)
		output_printf(out, "+%#" PRIx64, location->function_offset);
	output_printf(out, "%s", colors->plain);
}

void diff_print_line(struct comparison *comparison, int side,
		     const struct dstrace_location *location)
{
	const char *text =
		source_files_line(&comparison->sources, comparison->runs[side].symbols, location);

	print_place(&comparison->out, location);
	if (!text)
		return;
	output_printf(&comparison->out, ":  ");
	print_name(&comparison->out, text, escape_for_terminal);
}

static void print_row(struct comparison *comparison, const char *start,
		      const struct dstrace_diff_line *line)
{
	struct output *out = &comparison->out;
	int side = line->at[1] != NULL;

	if (!line->at[side])
		return;
	output_printf(out, "%s", start);
	if (side && line->at[0] && line->at[0]->file && line->at[1]->file) {
		print_file_and_line(out, line->at[0]);
		output_printf(out, " | ");
	}
	diff_print_line(comparison, side, line->at[side]);
	output_printf(out, "\n");
}

static void print_edits(struct comparison *comparison, const struct dstrace_diff_line *edits)
{
	for (int i = 0; i < 2; i++) {
		if (!edits->at[i])
			continue;
		output_printf(&comparison->out, "The last edited line that ran in ");
		print_name(&comparison->out, comparison->names[i], escape_for_terminal);
		output_printf(&comparison->out, " is ");
		diff_print_line(comparison, i, edits->at[i]);
		output_printf(&comparison->out, "\n");
	}
}

void diff_print_lines(struct comparison *comparison, const struct dstrace_diff_pair *pair)
{
	struct dstrace_diff_line earlier = pair->edits;

	for (size_t i = 0; i < pair->line_count; i++) {
		if (!pair->lines[i].at[0] || !pair->lines[i].at[1])
			earlier.at[!pair->lines[i].at[0]] = NULL;
	}
	print_edits(comparison, &earlier);
	for (size_t i = 0; i < pair->line_count; i++) {
		const struct dstrace_diff_line *line = &pair->lines[i];

		print_row(comparison, !line->at[0] ? "  + " : !line->at[1] ? "  - " : "    ", line);
	}
	if (pair->forks.at[0] && pair->forks.at[1])
		print_row(comparison, "@ Both reach ", &pair->forks);
}

void diff_print_edits(struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->pairs; i++) {
		const struct dstrace_diff_line *edits =
			&dstrace_diff_pair(comparison->diff, i)->edits;

		if (edits->at[0] || edits->at[1]) {
			output_printf(
				&comparison->out,
				"Edited lines ran, and led to the same lines in both runs. Values are not compared.\n");
			print_edits(comparison, edits);
			return;
		}
	}
}

void diff_print_rebuilt(struct comparison *comparison)
{
	const struct dstrace_diff_file *file;
	struct output *out = &comparison->out;
	const char *start = "Different builds, matched by function and source line:";

	for (size_t i = 0; (file = dstrace_diff_file(comparison->diff, i)); i++) {
		if (!file->rebuilt)
			continue;
		output_printf(out, "%s ", start);
		print_name(out, file->path, escape_for_terminal);
		start = ",";
	}
	output_printf(out, ".\n");
}

void diff_print_passed_over(struct comparison *comparison)
{
	const struct dstrace_location *first = NULL;
	struct output *out = &comparison->out;
	const struct palette *colors = terminal_palette(out->fd);
	uint64_t count = 0;

	for (size_t i = 0; i < comparison->pairs; i++) {
		const struct dstrace_diff_pair *pair = dstrace_diff_pair(comparison->diff, i);

		count += pair->passed_over;
		first = first ?: pair->first_passed;
	}
	if (!first)
		return;
	output_printf(out,
		      "%sUncertain:%s passed over %" PRIu64
		      " place%s where an optimiser seems to have moved or dropped code, first at ",
		      colors->alarm, colors->plain, count, plural(count, "s"));
	print_place(out, first);
	output_printf(out, ".\n");
}
