// SPDX-License-Identifier: GPL-2.0
/* Tells which files a comparison covers, and each reason to doubt it. */
#include <inttypes.h>
#include <stdio.h>

#include "diff_builds.h"
#include "diff_limits.h"
#include "print/terminal.h"

/* Of all threads of one run. */
struct run_doubts {
	uint64_t gaps;
	uint64_t handlers;
	bool overwritten;
	unsigned int others; /* enum dstrace_diff_doubts */
};

static struct run_doubts doubts_of(const struct comparison *comparison, int i)
{
	struct run_doubts doubts = { 0 };

	for (size_t p = 0; p < comparison->pairs; p++) {
		const struct dstrace_diff_pair *pair = dstrace_diff_pair(comparison->diff, p);
		const struct dstrace_diff_side *side = &pair->sides[i];

		doubts.gaps += side->gaps;
		doubts.handlers += side->handlers;
		doubts.overwritten |= side->thread && side->thread->overwritten;
		doubts.others |= pair->doubts[i];
	}
	return doubts;
}

/* What follows the path of @file, or NULL if there is no doubt. */
static const char *doubt_about(const struct dstrace_diff_file *file)
{
	if (file->treatment == DSTRACE_DIFF_OTHER_BUILD)
		return "is not the same build in both runs, so it is left out, and they may part there first";
	if (file->treatment != DSTRACE_DIFF_COMPARED)
		return NULL;
	if (file->build_doubts & DSTRACE_DIFF_NO_NAMES)
		return "has a build without symbols, so some of its code is not compared. Compile both with -g, and do not strip them";
	if (file->build_doubts & DSTRACE_DIFF_NO_LINES)
		return "has a build without debug information, so of a function that has changed only the calls are compared. Compile both with -g";
	if (file->build_doubts & DSTRACE_DIFF_OTHER_OPTIONS)
		return "was built with another compiler or other options in the other run, and other optimisation can hide a difference or fake one";
	if (file->build_doubts & DSTRACE_DIFF_NO_TEXT)
		return "has a source file that is not at hand as it was compiled, so lines go by their distance from the function's first, which an edit there can upset";
	if (file->generated)
		return "has no file, so its branches are compared, but not the code that took them";
	return file->missing ? "is missing or may have changed, so only offsets in it are compared"
			     : NULL;
}

size_t diff_count_files(const struct comparison *comparison, enum dstrace_diff_treatment treatment)
{
	const struct dstrace_diff_file *file;
	size_t count = 0;

	for (size_t i = 0; (file = dstrace_diff_file(comparison->diff, i)); i++)
		count += file->treatment == treatment;
	return count;
}

bool diff_is_certain(const struct comparison *comparison)
{
	const struct dstrace_diff_file *file;

	for (int i = 0; i < 2; i++) {
		struct run_doubts doubts = doubts_of(comparison, i);

		if (doubts.gaps || doubts.overwritten || doubts.others)
			return false;
	}
	for (size_t i = 0; (file = dstrace_diff_file(comparison->diff, i)); i++) {
		if (doubt_about(file))
			return false;
	}
	for (size_t i = 0; i < comparison->pairs; i++) {
		const struct dstrace_diff_pair *pair = dstrace_diff_pair(comparison->diff, i);

		if (pair->inexact || pair->passed_over)
			return false;
	}
	return true;
}

static void print_files(struct comparison *comparison, enum dstrace_diff_treatment treatment,
			const char *heading)
{
	const struct dstrace_diff_file *file;
	struct output *out = &comparison->out;
	size_t printed = 0;

	for (size_t i = 0; (file = dstrace_diff_file(comparison->diff, i)); i++) {
		if (file->treatment != treatment)
			continue;
		output_printf(out, "%s ", printed++ ? "," : heading);
		print_name(out, basename(file->path), escape_for_terminal);
	}
	if (printed)
		output_printf(out, ".\n");
}

static void print_doubt(struct output *out, const char *name, const char *doubt)
{
	const struct palette *colors = terminal_palette(out->fd);

	output_printf(out, "%sUncertain:%s ", colors->alarm, colors->plain);
	print_name(out, name, escape_for_terminal);
	output_printf(out, " %s.\n", doubt);
}

static void print_run_doubts(struct comparison *comparison, int i)
{
	struct run_doubts doubts = doubts_of(comparison, i);
	const char *name = comparison->names[i];
	struct output *out = &comparison->out;
	char gaps[128];

	if (doubts.overwritten)
		print_doubt(
			out, name,
			"is a flight recording without its start, so the runs are not lined up. Record it without --last");
	if (doubts.others & DSTRACE_DIFF_JOINED_LATE)
		print_doubt(
			out, name,
			"began while the program was running, so the runs are not lined up. Record the command from its start, without -p or -C");
	if (doubts.gaps) {
		snprintf(gaps, sizeof(gaps),
			 "has %" PRIu64
			 " gap%s in what was compared, which can hide a difference or fake one",
			 doubts.gaps, plural(doubts.gaps, "s"));
		print_doubt(out, name, gaps);
	}
	if (doubts.others & DSTRACE_DIFF_MAPPINGS_LOST)
		print_doubt(out, name,
			    "has lost mappings, so branches may be put in the wrong file");
	if (doubts.others & DSTRACE_DIFF_FILTERED)
		print_doubt(out, name, "has only the branches in some address ranges");
	if (doubts.handlers) {
		output_printf(out, "Not compared: %" PRIu64 " run%s of a signal handler in ",
			      doubts.handlers, plural(doubts.handlers, "s"));
		print_name(out, name, escape_for_terminal);
		output_printf(out, ".\n");
	}
}

/* Two builds in two folders are listed twice. */
static bool repeats_a_doubt(const struct comparison *comparison, size_t index)
{
	const struct dstrace_diff_file *file = dstrace_diff_file(comparison->diff, index);

	while (file->build_doubts && index--) {
		const struct dstrace_diff_file *other = dstrace_diff_file(comparison->diff, index);

		if (other->build_doubts == file->build_doubts &&
		    !strcmp(basename(other->path), basename(file->path)))
			return true;
	}
	return false;
}

void diff_print_limits(struct comparison *comparison)
{
	const struct dstrace_diff_file *file;

	if (comparison->builds)
		diff_print_rebuilt(comparison);
	if (diff_count_files(comparison, DSTRACE_DIFF_COMPARED) > 1U + comparison->builds)
		print_files(comparison, DSTRACE_DIFF_COMPARED, "Compared:");
	print_files(comparison, DSTRACE_DIFF_RUNTIME, "Left out as the system's runtime:");
	print_files(comparison, DSTRACE_DIFF_NOT_CHOSEN, "Left out by --object:");
	for (size_t i = 0; (file = dstrace_diff_file(comparison->diff, i)); i++) {
		if (doubt_about(file) && !repeats_a_doubt(comparison, i))
			print_doubt(&comparison->out, file->path, doubt_about(file));
	}
	diff_print_passed_over(comparison);
	print_run_doubts(comparison, 0);
	print_run_doubts(comparison, 1);
}

static void write_rebuilt(struct json *json, unsigned int doubts)
{
	json_open(json, "rebuilt", JSON_OBJECT);
	json_bool(json, "no_lines", doubts & DSTRACE_DIFF_NO_LINES);
	json_bool(json, "no_names", doubts & DSTRACE_DIFF_NO_NAMES);
	json_bool(json, "no_text", doubts & DSTRACE_DIFF_NO_TEXT);
	json_bool(json, "other_options", doubts & DSTRACE_DIFF_OTHER_OPTIONS);
	json_close(json);
}

static void write_list(struct json *json, const char *key, const struct comparison *comparison,
		       bool compared)
{
	static const char *const reasons[] = {
		[DSTRACE_DIFF_RUNTIME] = "runtime",
		[DSTRACE_DIFF_OTHER_BUILD] = "other-build",
		[DSTRACE_DIFF_NOT_CHOSEN] = "not-chosen",
	};
	const struct dstrace_diff_file *file;

	json_open(json, key, JSON_ARRAY);
	for (size_t i = 0; (file = dstrace_diff_file(comparison->diff, i)); i++) {
		if ((file->treatment == DSTRACE_DIFF_COMPARED) != compared)
			continue;
		json_open(json, NULL, JSON_OBJECT);
		json_string(json, "object", file->path);
		json_string(json, "reason", reasons[file->treatment]);
		if (compared && file->missing)
			json_bool(json, "missing", true);
		if (compared && file->generated)
			json_bool(json, "generated", true);
		if (file->rebuilt)
			write_rebuilt(json, file->build_doubts);
		json_close(json);
	}
	json_close(json);
}

void diff_write_files(struct json *json, const struct comparison *comparison)
{
	write_list(json, "compared", comparison, true);
	write_list(json, "left_out", comparison, false);
}
