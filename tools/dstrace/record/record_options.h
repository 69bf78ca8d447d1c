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

#define RECORD_OPTIONS_HELP                                                                           \
	"  -b, --backend NAME   auto (the default), pt, bts, pebs, or emu, which needs no hardware\n" \
	"  --start-on PLACE     record nothing until a thread gets to this FUNCTION or FILE:LINE;\n"  \
	"                       PLACE#1000 is the 1,000th time, over all threads\n"                   \
	"  --stop-on PLACE      end the trace when any thread gets there, after the start\n"          \
	"  --timeout TIME       after 10, 200ms or 5m, note where each thread is and end\n"           \
	"                       COMMAND; the exit status is then 124\n"                               \
	"  --range FUNCTION     PT: trace only there; also FUNCTION@FILE or START-END\n"              \
	"  --pt TERMS           PT: settings as perf has them, such as cyc,psb_period=2\n"            \
	"  -e, --event EVENT    PEBS: instructions (the default), branches, loads, stores, rNNNN\n"   \
	"  -c, --count PERIOD   PEBS: sample one event in so many\n"                                  \
	"  --min-latency N      PEBS: only loads that take more than N cycles\n"                      \
	"  --kernel             the kernel's branches too; needs root\n"                              \
	"  --buffer SIZE        the ring of each thread or CPU, such as 64k or 4M\n"                  \
	"  --max-size SIZE      end the trace before the file is larger than this\n"                  \
	"  -z, --compress       compress the recording with zstd\n"

struct record_options {
	struct dstrace_recorder_options recorder;
	bool emulated;
	bool repeated;	    /* an earlier run has said which backend it uses */
	const char *output; /* or NULL */
	bool to_stdout;
	bool compress;
	uint64_t max_size;   /* or 0 */
	int64_t timeout_ms;  /* or 0 */
	uint64_t until_fail; /* the most runs; 0 for a single one */
	char **command;	     /* or NULL */
	pid_t pid;	     /* or 0 */
	int cpus[MAX_CPUS];
	size_t cpu_count;
	const char *ranges[MAX_RANGES];
	const char *stops[MAX_RANGES];
	struct show_options show;
	bool wants_report;	   /* no option asks for a list of branches */
	uint64_t emulated_history; /* in place of the recorder's, if not 0 */
};

/* Reads the options of run, or with @is_record those of record. A bad one is a usage error. */
void record_options_parse(struct record_options *options, int argc, char **argv, bool is_record);

#endif
