// SPDX-License-Identifier: GPL-2.0
#include "conversion.h"
#include "print/terminal.h"

int export_walk(struct export_job *job, struct walk *walk, struct labels *names)
{
	const struct dstrace_symbols_options naming = { sizeof(naming), cli_warn_once, NULL };
	const struct dstrace_cursor_options everything = { .size = sizeof(everything) };
	int err = dstrace_symbols_open(job->trace, &naming, &walk->symbols, &job->error);

	if (err)
		return err;
	names->symbols = walk->symbols;
	walk->trace = job->trace;
	walk->filter = job->filter;
	walk->out = &job->out;
	progress_begin(job->out.fd);
	err = walk_run(walk, &everything, &job->error);
	if (walk->calls)
		dstrace_calls_finish(walk->calls);
	if (walk->cut_off)
		cli_message("calls more than %zu deep are counted as part of their callers",
			    walk->max_depth);
	return walk->no_memory ? cli_no_memory(&job->error) : err;
}

void export_walk_close(struct walk *walk, struct labels *names)
{
	labels_free(names);
	walk_close(walk);
	dstrace_symbols_close(walk->symbols);
}
