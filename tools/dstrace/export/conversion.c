// SPDX-License-Identifier: GPL-2.0
/* Reads a trace for an export: as one object's profile, or as calls. */
#include <inttypes.h>

#include "common/input.h"
#include "common/progress.h"
#include "conversion.h"

void conversion_warn_of_gaps(uint64_t gaps)
{
	if (gaps)
		cli_message("the trace has %" PRIu64 " gap%s: what ran there is not counted", gaps,
			    plural(gaps, "s"));
}

int conversion_open_profile(struct conversion *conversion, struct dstrace_profile **profile)
{
	const struct dstrace_profile_info *info;
	const struct dstrace_profile_options options = { sizeof(options), conversion->object,
							 progress_callback, NULL };
	int err;

	/* Nothing is written until all is read. */
	progress_begin(-1);
	err = dstrace_profile_open(conversion->trace, &options, profile, &conversion->error);
	progress_clear();
	if (err)
		return err;
	info = dstrace_profile_info(*profile);
	conversion_warn_of_gaps(info->gaps);
	if (info->overwritten)
		cli_message("this is a flight recording: only the end of the run is counted");
	if (info->mappings_lost)
		cli_message("mappings were lost: what ran in them may not be counted");
	if (info->filtered)
		cli_message("not all addresses were traced: what ran at the others is not counted");
	if (!info->range_count)
		cli_message("the trace has no branch in %s; --object chooses another file",
			    info->object);
	return 0;
}

void conversion_write_doubts(struct output *out, const struct dstrace_profile_info *info)
{
	if (!info->incomplete)
		return;
	output_printf(out,
		      "# Incomplete: any code may have run more often than is counted here.\n");
	if (info->sampled)
		output_printf(out,
			      "# Sampled: the counts are those of %" PRIu64 " branch stack%s.\n",
			      info->branch_stacks, plural(info->branch_stacks, "s"));
	if (info->gaps)
		output_printf(out, "# The trace has %" PRIu64 " gap%s.\n", info->gaps,
			      plural(info->gaps, "s"));
	if (info->overwritten)
		output_printf(out, "# A flight recorder did not keep the start.\n");
	if (info->mappings_lost)
		output_printf(out, "# Mappings were lost.\n");
	if (info->filtered)
		output_printf(out, "# Not all addresses were traced.\n");
	if (info->damaged)
		output_printf(out, "# The recording is cut or damaged.\n");
}

int conversion_track_calls(struct conversion *conversion, struct call_tracker *tracker,
			   struct labels *names)
{
	const struct dstrace_cursor_options everything = { .size = sizeof(everything) };
	int err = input_open_symbols(conversion->trace, &tracker->symbols, &conversion->error);

	if (err)
		return err;
	names->symbols = tracker->symbols;
	tracker->trace = conversion->trace;
	tracker->enters_deeper = true;
	tracker->filter = conversion->filter;
	tracker->failure = &conversion->out.failure;
	progress_begin(conversion->out.fd);
	err = call_tracker_run(tracker, &everything, &conversion->error);
	if (tracker->calls)
		call_tracker_finish(tracker);
	if (tracker->by_fiber && !err)
		err = call_tracker_play_fibers(tracker, &conversion->error);
	if (tracker->cut_off)
		cli_message("calls more than %zu deep are shown as " CONVERSION_TOO_DEEP,
			    tracker->max_depth);
	return tracker->no_memory ? cli_no_memory(&conversion->error) : err;
}

void conversion_close_tracker(struct call_tracker *tracker, struct labels *names)
{
	labels_free(names);
	call_tracker_close(tracker);
	dstrace_symbols_close(tracker->symbols);
}
