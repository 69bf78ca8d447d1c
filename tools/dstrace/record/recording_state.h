/* SPDX-License-Identifier: GPL-2.0 */
/* One recording in the making, as dstrace record and dstrace run share it. */
#ifndef RECORDING_STATE_H
#define RECORDING_STATE_H

#include <limits.h>
#include <sched.h>

#include "meter.h"
#include "record_options.h"
#include "supervisor.h"

struct recording {
	struct record_options options;
	struct supervisor supervisor;
	struct dstrace_recorder *recorder;
	struct dstrace_writer *writer;
	const struct dstrace_kind_info *backend;
	int file;	     /* the recording; with -o FILE, only once it is finished */
	char name[PATH_MAX]; /* where it is, for messages */
	bool in_tmpdir;
	bool lacked_space;
	struct meter meter;
	int pipe;	    /* with -o -: what was standard output */
	bool keeps_no_file; /* the whole trace is read back, and then dropped */
	bool reads_back;    /* the file is read after it has been sent to standard output */
	int failure_status;
	cpu_set_t original_cpus; /* our affinity at the start; empty if it has not changed */
	struct dstrace_error error;
	struct dstrace_error warning;
};

#endif
