// SPDX-License-Identifier: GPL-2.0
/* Prints where two runs part, as text or as JSON. */
#include <inttypes.h>

#include "diff_builds.h"
#include "diff_limits.h"
#include "diff_print.h"
#include "print/json_location.h"
#include "print/terminal.h"

/* One cause often makes many threads differ. */
#define MOST_PAIRS_IN_TEXT 3

static void print_location(struct output *out, const struct dstrace_location *location)
{
	const struct palette *colors = terminal_palette(out->fd);
	const char *source = location->file ? location->file : location->object;

	output_printf(out, "%s", colors->place);
	print_name(out, source ? basename(source) : "unmapped memory", escape_for_terminal);
	if (location->file)
		output_printf(out, ":%u", location->line);
	if (location->function) {
		output_printf(out, "%s in %s", colors->plain, colors->function);
		print_name(out, offset_base(location), escape_for_terminal);
		if (location->function_offset)
			output_printf(out, "+%#" PRIx64, location->function_offset);
	} else if (location->has_offset) {
		output_printf(out, "+%#" PRIx64, location->offset);
	}
	output_printf(out, "%s", colors->plain);
}

static void print_side(struct comparison *comparison, const struct dstrace_diff_pair *pair, int i)
{
	const struct dstrace_diff_side *side = &pair->sides[i];
	struct output *out = &comparison->out;

	output_printf(out, "%c ", "-+"[i]);
	print_name(out, comparison->names[i], escape_for_terminal);
	if (!side->thread) {
		output_printf(out, " has no such thread\n");
		return;
	}
	output_printf(out, ", thread %d, %s", side->thread->tid,
		      side->goes_to	   ? "goes to "
		      : comparison->builds ? "goes no further"
					   : "takes no more branches");
	if (side->goes_to && comparison->builds)
		diff_print_line(comparison, i, side->goes_to);
	else if (side->goes_to)
		print_location(out, side->goes_to);
	output_printf(out, "\n");
}

static void print_thread_names(struct output *out, const char *const names[2])
{
	bool both = *names[0] && *names[1] && strcmp(names[0], names[1]) != 0;

	if (!*names[0] && !*names[1])
		return;
	output_printf(out, ", under the name%s ", both ? "s" : "");
	print_name(out, names[!*names[0]], escape_for_terminal);
	if (both) {
		output_printf(out, " and ");
		print_name(out, names[1], escape_for_terminal);
	}
}

static const char *unit_of(const struct comparison *comparison, uint64_t count)
{
	if (comparison->builds)
		return count == 1 ? "step" : "steps";
	return count == 1 ? "branch" : "branches";
}

void diff_print_pair(struct comparison *comparison, const struct dstrace_diff_pair *pair)
{
	static const char *const outcomes[] = {
		[DSTRACE_DIFF_PARTED] = "the runs part",
		[DSTRACE_DIFF_PREFIX] = "one run is a prefix of the other, and ends",
		[DSTRACE_DIFF_UNPAIRED] = "only one run has it",
	};
	struct output *out = &comparison->out;

	output_printf(out, "Thread %zu of %zu: %s", pair->number, comparison->pairs,
		      outcomes[pair->outcome]);
	if (pair->outcome != DSTRACE_DIFF_UNPAIRED)
		output_printf(out, " after %" PRIu64 " common %s", pair->common,
			      unit_of(comparison, pair->common));
	print_thread_names(out, pair->thread_names);
	output_printf(out, ".\n");
	for (size_t i = 0; i < pair->context_count; i++) {
		output_printf(out, "    ");
		print_location(out, pair->context[i].from);
		output_printf(out, " -> ");
		print_location(out, pair->context[i].to);
		output_printf(out, "\n");
	}
	if (comparison->builds) {
		diff_print_lines(comparison, pair);
	} else if (pair->fork) {
		output_printf(out, "@ Both reach ");
		print_location(out, pair->fork);
		output_printf(out, "\n");
	}
	print_side(comparison, pair, 0);
	print_side(comparison, pair, 1);
	if (pair->inexact)
		output_printf(
			out,
			"Uncertain: this code may be optimised differently in the two builds, which can fake a parting. Builds with -g -O0 are compared exactly.\n");
}

/* Names the file in which the foremost threads part, or else the main program. */
static void print_verdict(struct comparison *comparison)
{
	const char *object = dstrace_diff_object(comparison->diff);
	size_t compared = diff_count_files(comparison, DSTRACE_DIFF_COMPARED);
	struct output *out = &comparison->out;

	if (object && comparison->differing)
		object = dstrace_diff_pair(comparison->diff, 0)->object;
	output_printf(out, "The runs %s in ", comparison->differing ? "differ" : "are equal");
	print_name(out, object ? object : "user mode", escape_for_terminal);
	if (!comparison->differing && object && compared > 1 && !comparison->builds)
		output_printf(out, " and %zu more object%s", compared - 1,
			      plural(compared - 1, "s"));
	if (!comparison->differing)
		output_printf(out, ": %" PRIu64 " %s of %zu thread%s", comparison->common,
			      unit_of(comparison, comparison->common), comparison->pairs,
			      plural(comparison->pairs, "s"));
	output_printf(out, ".\n");
}

void diff_print_text(struct comparison *comparison)
{
	struct output *out = &comparison->out;
	size_t shown = 0;

	print_verdict(comparison);
	diff_print_limits(comparison);
	if (comparison->builds && !comparison->differing)
		diff_print_edits(comparison);
	while (shown < comparison->differing && shown < MOST_PAIRS_IN_TEXT) {
		output_printf(out, "\n");
		diff_print_pair(comparison, dstrace_diff_pair(comparison->diff, shown++));
	}
	if (shown < comparison->differing)
		output_printf(out, "\n%zu threads differ in all; --format json has each.\n",
			      comparison->differing);
}

/* Writes nothing if @location is NULL. */
static void write_location(struct json *json, const char *key,
			   const struct dstrace_location *location)
{
	if (!location)
		return;
	json_open(json, key, JSON_OBJECT);
	json_location_members(json, location);
	json_close(json);
}

static void write_branch(struct json *json, const char *key,
			 const struct dstrace_diff_branch *branch)
{
	json_open(json, key, JSON_OBJECT);
	write_location(json, "from", branch->from);
	write_location(json, "to", branch->to);
	json_close(json);
}

static void write_side(struct json *json, const char *key, const struct dstrace_diff_pair *pair,
		       int i)
{
	const struct dstrace_diff_side *side = &pair->sides[i];

	if (!side->thread)
		return;
	json_open(json, key, JSON_OBJECT);
	json_int(json, "pid", side->thread->pid);
	json_int(json, "tid", side->thread->tid);
	if (*pair->thread_names[i])
		json_string(json, "thread_name", pair->thread_names[i]);
	json_uint(json, "overwritten", side->thread->overwritten);
	json_uint(json, "gaps", side->gaps);
	json_uint(json, "handlers", side->handlers);
	json_bool(json, "joined_late", pair->doubts[i] & DSTRACE_DIFF_JOINED_LATE);
	json_bool(json, "mappings_lost", pair->doubts[i] & DSTRACE_DIFF_MAPPINGS_LOST);
	json_bool(json, "filtered", pair->doubts[i] & DSTRACE_DIFF_FILTERED);
	write_location(json, "goes_to", side->goes_to);
	if (side->next.from)
		write_branch(json, "next", &side->next);
	json_close(json);
}

static void write_line(struct json *json, const char *key, const struct dstrace_diff_line *line)
{
	json_open(json, key, JSON_OBJECT);
	write_location(json, "a", line->at[0]);
	write_location(json, "b", line->at[1]);
	json_close(json);
}

static void write_lines(struct json *json, const struct dstrace_diff_pair *pair)
{
	write_line(json, "forks", &pair->forks);
	write_line(json, "last_edit", &pair->edits);
	json_open(json, "lines", JSON_ARRAY);
	for (size_t i = 0; i < pair->line_count; i++)
		write_line(json, NULL, &pair->lines[i]);
	json_close(json);
	json_bool(json, "inexact", pair->inexact);
	json_uint(json, "passed_over", pair->passed_over);
	write_location(json, "first_passed_over", pair->first_passed);
}

static void write_pair(struct json *json, const struct dstrace_diff_pair *pair, bool builds)
{
	static const char *const outcomes[] = {
		[DSTRACE_DIFF_EQUAL] = "equal",
		[DSTRACE_DIFF_PARTED] = "parted",
		[DSTRACE_DIFF_PREFIX] = "prefix",
		[DSTRACE_DIFF_UNPAIRED] = "unpaired",
	};

	json_open(json, NULL, JSON_OBJECT);
	json_uint(json, "number", pair->number);
	json_string(json, "outcome", outcomes[pair->outcome]);
	json_uint(json, "common", pair->common);
	json_string(json, "object", pair->object);
	write_location(json, "fork", pair->fork);
	write_side(json, "a", pair, 0);
	write_side(json, "b", pair, 1);
	json_open(json, "context", JSON_ARRAY);
	for (size_t i = 0; i < pair->context_count; i++)
		write_branch(json, NULL, &pair->context[i]);
	json_close(json);
	if (builds)
		write_lines(json, pair);
	json_close(json);
}

void diff_print_json(struct comparison *comparison)
{
	struct json json;

	json_begin_document(&json, &comparison->out, JSON_COMPACT);
	json_bool(&json, "equal", !comparison->differing);
	json_string(&json, "object", dstrace_diff_object(comparison->diff));
	diff_write_files(&json, comparison);
	json_open(&json, "threads", JSON_ARRAY | JSON_LINES);
	for (size_t i = 0; i < comparison->pairs; i++)
		write_pair(&json, dstrace_diff_pair(comparison->diff, i), comparison->builds);
	json_close(&json);
	json_bool(&json, "certain", diff_is_certain(comparison));
	json_end_document(&json);
}
