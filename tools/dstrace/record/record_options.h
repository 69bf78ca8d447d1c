/* SPDX-License-Identifier: GPL-2.0 */
/* What run and record are asked to do. */
#ifndef JOB_H
#define JOB_H

#include <dstrace/recorder.h>

#include "show/show.h"

/* The exit statuses of a wrapper, as env and timeout have them. */
#define EXIT_OWN_FAILURE    125
#define EXIT_CANNOT_EXECUTE 126
#define EXIT_NOT_FOUND	    127

#define MAX_CPUS   8192
#define MAX_RANGES 4

struct job {
	struct dstrace_recorder_options recorder;
	bool emulated;
	const char *output; /* or NULL */
	bool to_stdout;
	char **command; /* or NULL */
	pid_t pid;	/* or 0 */
	int cpus[MAX_CPUS];
	size_t cpu_count;
	const char *ranges[MAX_RANGES];
	const char *stops[MAX_RANGES];
	struct show_options show;
};

/* Reads the options of run, or with @recording those of record. A bad one is a usage error. */
void job_parse(struct job *job, int argc, char **argv, bool recording);

#endif
