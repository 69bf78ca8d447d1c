/* SPDX-License-Identifier: GPL-2.0 */
/* One export in progress, and what the formats of dstrace export share. */
#ifndef CONVERSION_H
#define CONVERSION_H

#include <dstrace/profile.h>

#include "common/call_tracker.h"
#include "print/labels.h"

/* The marks that timelines and folded stacks share. */
#define CONVERSION_DAMAGED     "[the recording is cut or damaged]"
#define CONVERSION_TOO_DEEP    "[deeper calls]"
#define CONVERSION_OVERWRITTEN "[the start was not kept]"

struct conversion {
	struct dstrace_trace *trace;
	const char *object; /* --object, or NULL */
	struct filter *filter;
	struct dstrace_error error;
	struct output out;
};

/* Each format defines one, and has a row in export.c. */
struct export_format {
	const char *name;
	/*
	 * Writes to @conversion->out. Returns 0, or a negative errno that @conversion->error
	 * describes. The caller flushes, and reports every failure.
	 */
	int (*write)(struct conversion *conversion);
	bool one_object;    /* it takes --object, and no filters */
	bool takes_samples; /* it needs no unbroken trace */
	bool binary;	    /* not for a terminal */
};

/* Warns that the counts lack what ran in gaps, if there were any. */
void conversion_warn_of_gaps(uint64_t gaps);

/* Counts what ran in the chosen object, and warns of what the counts lack. */
int conversion_open_profile(struct conversion *conversion, struct dstrace_profile **profile);

/* A line "# ..." for each reason why any count may be too low, since a warning is soon lost. */
void conversion_write_doubts(struct output *out, const struct dstrace_profile_info *info);

/*
 * Runs @tracker over the whole trace, and then leaves every frame that is still open. The caller
 * has set its callbacks and its depth. A frame at that depth stands for all deeper ones.
 */
int conversion_track_calls(struct conversion *conversion, struct call_tracker *tracker,
			   struct labels *names);

/* Frees @names too. */
void conversion_close_tracker(struct call_tracker *tracker, struct labels *names);

#endif
