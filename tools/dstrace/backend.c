// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>

#include "backend.h"
#include "cli.h"

static bool may_fall_back(const struct job *job)
{
	return !job->recorder.kind && job->command && job->recorder.flags == DSTRACE_TRACE_USER &&
	       !job->recorder.range_count && !job->recorder.pt_terms && !job->recorder.event &&
	       !job->recorder.sample_period && !job->recorder.min_latency;
}

/* As opposed to a request that no backend would take. */
static bool is_out_of_reach(int result)
{
	return result == -ENODEV || result == -EACCES || result == -EOPNOTSUPP;
}

static int first_sentence(const char *text)
{
	const char *stop = strstr(text, ". ");

	return stop ? stop - text : (int)strlen(text);
}

int backend_open(const struct job *job, struct dstrace_recorder **recorder,
		 struct dstrace_error *error)
{
	struct dstrace_recorder_options emulated = job->recorder;
	struct dstrace_error why;
	int result;

	emulated.flags |= DSTRACE_TRACE_EMULATED;
	if (job->emulated)
		return dstrace_recorder_open(&emulated, recorder, error);

	result = dstrace_recorder_open(&job->recorder, recorder, error);
	if (!is_out_of_reach(result) || !may_fall_back(job))
		return result;
	why = *error;
	result = dstrace_recorder_open(&emulated, recorder, error);
	cli_message("%s%.*s", result ? "" : "emulating, because ", first_sentence(why.message),
		    why.message);
	return result;
}
