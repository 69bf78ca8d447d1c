// SPDX-License-Identifier: GPL-2.0
/*
 * An lcov tracefile: a record for each source file, with its functions, branches and lines. The
 * format has no count for "not known", so a comment marks a 0 that the trace cannot prove.
 */
#include <inttypes.h>

#include "conversion.h"
#include "print/labels.h"

struct totals {
	uint64_t found;
	uint64_t hit;
};

struct tracefile {
	struct output *out;
	bool incomplete; /* the top of the file says so, for every count */
	uint64_t unknown_lines;
	const char *file; /* of the open record, or NULL */
	struct totals functions, branches, lines;
	unsigned int branch_line;
	unsigned int branches_on_line;
};

static void tally(struct totals *totals, uint64_t count)
{
	totals->found++;
	totals->hit += count > 0;
}

static void end_with_name(struct output *out, const char *name)
{
	char *to = put_name(output_reserve(out, LABEL_MAX), name, escape_for_terminal);

	output_commit(out, put_literal(to, "\n"));
}

static void write_totals(struct output *out, const char *key, const struct totals *totals)
{
	output_printf(out, "%sF:%" PRIu64 "\n%sH:%" PRIu64 "\n", key, totals->found, key,
		      totals->hit);
}

static void end_record(struct tracefile *tracefile)
{
	if (!tracefile->file)
		return;
	write_totals(tracefile->out, "FN", &tracefile->functions);
	write_totals(tracefile->out, "BR", &tracefile->branches);
	write_totals(tracefile->out, "L", &tracefile->lines);
	output_printf(tracefile->out, "end_of_record\n");
	tracefile->functions = tracefile->branches = tracefile->lines = (struct totals){ 0 };
	tracefile->branch_line = 0;
}

/*
 * Writes a comment if @count may be too low. Returns whether the count is to be written too. An
 * incomplete trace keeps its zeros, since without them its coverage would read as 100%.
 */
static bool vouch_for(struct tracefile *tracefile, const struct dstrace_coverage *coverage,
		      uint64_t count, const char *what)
{
	if (!coverage->at_least)
		return true;
	if (!count || !tracefile->incomplete)
		output_printf(tracefile->out, "# %s %u: %s\n", what, coverage->line,
			      count ? "may have run more often" : "not known");
	return count || tracefile->incomplete;
}

/* Each conditional branch is a block with two ways out, of which gcov too puts the jump second. */
static void write_branch(struct tracefile *tracefile, const struct dstrace_coverage *branch)
{
	const uint64_t counts[] = { branch->not_taken, branch->count };

	if (tracefile->branch_line != branch->line)
		tracefile->branches_on_line = 0;
	tracefile->branch_line = branch->line;
	for (int way = 0; way < 2; way++) {
		if (!vouch_for(tracefile, branch, counts[way], "A way out of line"))
			continue;
		output_printf(tracefile->out, "BRDA:%u,%u,%d,", branch->line,
			      tracefile->branches_on_line, way);
		if (counts[0] || counts[1])
			output_printf(tracefile->out, "%" PRIu64 "\n", counts[way]);
		else
			output_printf(tracefile->out, "-\n");
		tally(&tracefile->branches, counts[way]);
	}
	tracefile->branches_on_line++;
}

static void write_coverage(void *context, const struct dstrace_coverage *coverage)
{
	struct tracefile *tracefile = context;
	struct output *out = tracefile->out;

	if (!tracefile->file || strcmp(tracefile->file, coverage->file) != 0) {
		end_record(tracefile);
		output_printf(out, "TN:%s\nSF:", tracefile->incomplete ? "incomplete" : "");
		end_with_name(out, coverage->file);
		tracefile->file = coverage->file;
	}
	switch (coverage->type) {
	case DSTRACE_COVERAGE_FUNCTION:
		if (!vouch_for(tracefile, coverage, coverage->count, "The function at line"))
			break;
		output_printf(out, "FN:%u,", coverage->line);
		end_with_name(out, coverage->function);
		output_printf(out, "FNDA:%" PRIu64 ",", coverage->count);
		end_with_name(out, coverage->function);
		tally(&tracefile->functions, coverage->count);
		break;
	case DSTRACE_COVERAGE_BRANCH:
		write_branch(tracefile, coverage);
		break;
	case DSTRACE_COVERAGE_LINE:
		if (!vouch_for(tracefile, coverage, coverage->count, "Line")) {
			tracefile->unknown_lines++;
			break;
		}
		output_printf(out, "DA:%u,%" PRIu64 "\n", coverage->line, coverage->count);
		tally(&tracefile->lines, coverage->count);
		break;
	}
}

static int write_lcov(struct conversion *conversion)
{
	struct tracefile tracefile = { .out = &conversion->out };
	struct dstrace_profile *profile;
	int err = conversion_open_profile(conversion, &profile);

	if (err)
		return err;
	tracefile.incomplete = dstrace_profile_info(profile)->incomplete;
	conversion_write_doubts(tracefile.out, dstrace_profile_info(profile));
	err = dstrace_profile_cover(profile, write_coverage, &tracefile, &conversion->error);
	end_record(&tracefile);
	if (tracefile.unknown_lines)
		cli_message(
			"%" PRIu64
			" line%s may or may not have run; such lines get no count, and are in no percentage",
			tracefile.unknown_lines, plural(tracefile.unknown_lines, "s"));
	dstrace_profile_close(profile);
	return err;
}

const struct export_format lcov_format = {
	.name = "lcov",
	.write = write_lcov,
	.one_object = true,
};
