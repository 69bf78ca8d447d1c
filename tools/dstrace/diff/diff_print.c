// SPDX-License-Identifier: GPL-2.0
/* Prints where two runs part, as text or as JSON. */
#include <inttypes.h>

#include "diff_print.h"
#include "print/terminal.h"
#include "show/show_format.h"

/* One cause often makes many threads differ. */
#define MOST_PAIRS_IN_TEXT 3

static bool is_doubtful(const struct dstrace_diff_side *side)
{
	return side->gaps || (side->thread && side->thread->overwritten);
}

static bool is_certain(const struct dstrace_diff_pair *pair)
{
	return !is_doubtful(&pair->sides[0]) && !is_doubtful(&pair->sides[1]);
}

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
		print_name(out, location->function, escape_for_terminal);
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
		      side->goes_to ? "goes to " : "takes no more branches");
	if (side->goes_to)
		print_location(out, side->goes_to);
	output_printf(out, "\n");
}

static void print_pair(struct comparison *comparison, const struct dstrace_diff_pair *pair)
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
		output_printf(out, " after %" PRIu64 " common branch%s", pair->common,
			      plural(pair->common, "es"));
	output_printf(out, ".\n");
	for (size_t i = 0; i < pair->context_count; i++) {
		output_printf(out, "    ");
		print_location(out, pair->context[i].from);
		output_printf(out, " -> ");
		print_location(out, pair->context[i].to);
		output_printf(out, "\n");
	}
	if (pair->fork) {
		output_printf(out, "@ Both reach ");
		print_location(out, pair->fork);
		output_printf(out, "\n");
	}
	print_side(comparison, pair, 0);
	print_side(comparison, pair, 1);
}

static void begin_doubt(struct output *out, const char *name)
{
	const struct palette *colors = terminal_palette(out->fd);

	output_printf(out, "%sUncertain:%s ", colors->alarm, colors->plain);
	print_name(out, name, escape_for_terminal);
}

static void print_doubts(struct comparison *comparison, int i)
{
	struct output *out = &comparison->out;
	uint64_t gaps = 0, handlers = 0;
	bool overwritten = false;

	for (size_t p = 0; p < comparison->pairs; p++) {
		const struct dstrace_diff_side *side =
			&dstrace_diff_pair(comparison->diff, p)->sides[i];

		gaps += side->gaps;
		handlers += side->handlers;
		overwritten |= side->thread && side->thread->overwritten;
	}
	if (overwritten) {
		begin_doubt(out, comparison->names[i]);
		output_printf(
			out,
			" is a flight recording without its start, so the runs are not lined up. Record it without --last.\n");
	}
	if (gaps) {
		begin_doubt(out, comparison->names[i]);
		output_printf(
			out,
			" has %" PRIu64
			" gap%s in what was compared, which can hide a difference or fake one.\n",
			gaps, plural(gaps, "s"));
	}
	if (handlers) {
		output_printf(out, "Not compared: %" PRIu64 " run%s of a signal handler in ",
			      handlers, plural(handlers, "s"));
		print_name(out, comparison->names[i], escape_for_terminal);
		output_printf(out, ".\n");
	}
}

void diff_print_text(struct comparison *comparison)
{
	const char *object = dstrace_diff_object(comparison->diff);
	struct output *out = &comparison->out;
	size_t shown = 0;

	output_printf(out, "The runs %s in ", comparison->differing ? "differ" : "are equal");
	print_name(out, object ? object : "user mode", escape_for_terminal);
	if (!comparison->differing)
		output_printf(out, ": %" PRIu64 " branch%s of %zu thread%s", comparison->common,
			      plural(comparison->common, "es"), comparison->pairs,
			      plural(comparison->pairs, "s"));
	output_printf(out, ".\n");
	print_doubts(comparison, 0);
	print_doubts(comparison, 1);
	while (shown < comparison->differing && shown < MOST_PAIRS_IN_TEXT) {
		output_printf(out, "\n");
		print_pair(comparison, dstrace_diff_pair(comparison->diff, shown++));
	}
	if (shown < comparison->differing)
		output_printf(out, "\n%zu threads differ in all; --format json has each.\n",
			      comparison->differing);
}

/* @member has all that comes before the value. Nothing is written for no @location. */
static void json_location(struct output *out, const char *member,
			  const struct dstrace_location *location)
{
	char *start, *end;

	if (!location)
		return;
	output_printf(out, "%s", member);
	start = output_reserve(out, LABEL_MAX + 2);
	end = json_format.label(start, location);
	/* It takes the place of the comma before the first member, if there is one. */
	*start = '{';
	output_commit(out, put_literal(end + (end == start), "}"));
}

static void json_branch(struct output *out, const struct dstrace_diff_branch *branch)
{
	json_location(out, "{\"from\":", branch->from);
	json_location(out, ",\"to\":", branch->to);
	output_printf(out, "}");
}

static void json_side(struct output *out, const char *name, const struct dstrace_diff_side *side)
{
	if (!side->thread)
		return;
	output_printf(out,
		      ",\"%s\":{\"pid\":%d,\"tid\":%d,\"overwritten\":%" PRIu64 ",\"gaps\":%" PRIu64
		      ",\"handlers\":%" PRIu64,
		      name, side->thread->pid, side->thread->tid, side->thread->overwritten,
		      side->gaps, side->handlers);
	json_location(out, ",\"goes_to\":", side->goes_to);
	if (side->next.from) {
		output_printf(out, ",\"next\":");
		json_branch(out, &side->next);
	}
	output_printf(out, "}");
}

static void json_pair(struct output *out, const struct dstrace_diff_pair *pair)
{
	static const char *const outcomes[] = {
		[DSTRACE_DIFF_EQUAL] = "equal",
		[DSTRACE_DIFF_PARTED] = "parted",
		[DSTRACE_DIFF_PREFIX] = "prefix",
		[DSTRACE_DIFF_UNPAIRED] = "unpaired",
	};

	output_printf(out, "{\"number\":%zu,\"outcome\":\"%s\",\"common\":%" PRIu64, pair->number,
		      outcomes[pair->outcome], pair->common);
	json_location(out, ",\"fork\":", pair->fork);
	json_side(out, "a", &pair->sides[0]);
	json_side(out, "b", &pair->sides[1]);
	output_printf(out, ",\"context\":[");
	for (size_t i = 0; i < pair->context_count; i++) {
		output_printf(out, "%s", i ? "," : "");
		json_branch(out, &pair->context[i]);
	}
	output_printf(out, "]}");
}

void diff_print_json(struct comparison *comparison)
{
	const char *object = dstrace_diff_object(comparison->diff);
	struct output *out = &comparison->out;
	bool certain = true;

	output_printf(out, "{\"version\":" JSON_VERSION ",\"equal\":%s",
		      comparison->differing ? "false" : "true");
	if (object) {
		output_printf(out, ",\"object\":");
		print_name(out, object, escape_for_json);
	}
	output_printf(out, ",\"threads\":[");
	for (size_t i = 0; i < comparison->pairs; i++) {
		const struct dstrace_diff_pair *pair = dstrace_diff_pair(comparison->diff, i);

		output_printf(out, "%s\n", i ? "," : "");
		json_pair(out, pair);
		certain = certain && is_certain(pair);
	}
	output_printf(out, "\n],\"certain\":%s}\n", certain ? "true" : "false");
}
