/* SPDX-License-Identifier: GPL-2.0 */
/* dstrace export: a trace in the formats of other tools. */
#ifndef EXPORT_H
#define EXPORT_H

#include <dstrace/profile.h>

#include "common/filter.h"
#include "print/output.h"

struct export_job {
	struct dstrace_trace *trace;
	const char *object; /* --object, or NULL */
	struct filter *filter;
	struct dstrace_error error;
	struct output out;
};

/*
 * The formats. Each writes to @job->out, and returns 0 or a negative errno that
 * @job->error describes. The caller flushes, and reports every failure.
 */
int export_autofdo(struct export_job *job);
int export_folded(struct export_job *job);
int export_perfetto(struct export_job *job);
int export_lcov(struct export_job *job);

/* Counts what ran in the job's object, and warns of what the counts lack. */
int export_open_profile(struct export_job *job, struct dstrace_profile **profile);

extern const struct command export_command;

#endif
