/* SPDX-License-Identifier: GPL-2.0 */
/* The options of dstrace run and dstrace record. */
#ifndef RECORD_OPTIONS_H
#define RECORD_OPTIONS_H

#include <dstrace/recorder.h>

#include "show/show_options.h"

/* The exit statuses of a wrapper, as env and timeout have them. */
#define EXIT_DSTRACE_FAILED 125
#define EXIT_CANNOT_EXECUTE 126
#define EXIT_NOT_FOUND	    127

#define MAX_CPUS   8192
#define MAX_RANGES 4

struct record_options {
	struct dstrace_recorder_options recorder;
	bool emulated;
	const char *output; /* or NULL */
	bool to_stdout;
	bool compress;
	uint64_t max_size; /* or 0 */
	char **command;	   /* or NULL */
	pid_t pid;	   /* or 0 */
	int cpus[MAX_CPUS];
	size_t cpu_count;
	const char *ranges[MAX_RANGES];
	const char *stops[MAX_RANGES];
	struct show_options show;
};

/* Reads the options of run, or with @is_record those of record. A bad one is a usage error. */
void record_options_parse(struct record_options *options, int argc, char **argv, bool is_record);

#endif
