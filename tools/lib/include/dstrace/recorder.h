/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Tracing a command, a running process, the caller or some CPUs into a recording.
 *
 * Open a recorder and a writer for it, and give it one target. Then, whenever
 * its descriptor is readable, pump it. Finish it before closing the writer.
 * Traced tasks wait while their rings are full, and run on untraced once the
 * recorder is closed, or once the recording has no more room.
 *
 * With either of these two flags it needs no module, and can launch or attach to a process:
 * - with DSTRACE_TRACE_EMULATED it has a thread, and writes PT even if asked for BTS;
 * - with DSTRACE_TRACE_PERF_EVENT it has a process that ptraces the target.
 */
#ifndef DSTRACE_RECORDER_H
#define DSTRACE_RECORDER_H

#include <dstrace/trace.h>
#include <dstrace/writer.h>

struct dstrace_file_watcher;
struct dstrace_recorder;

struct dstrace_recorder_options {
	size_t size;
	enum dstrace_trace_kind kind; /* 0 for the best that the machine has */
	unsigned int flags;	      /* enum dstrace_trace_flags; PER_CPU if the target is CPUs */
	uint64_t last;		      /* overwrite, and keep at least this many; 0 to stream */
	uint64_t buffer;	      /* bytes of data ring for each thread or CPU; 0 to choose */
	uint32_t period_us;	      /* how far a streaming reader may lag; 0 for no limit */

	/*
	 * Each is FUNCTION, FUNCTION@FILE or START-END. With ranges, which need PT, only they are
	 * traced. When a thread reaches a stop, the whole trace ends. A stop can also have the
	 * forms of @start; then, and whenever there is a start, it is hit as that is.
	 */
	const char *const *ranges;
	size_t range_count;
	const char *const *stops;
	size_t stop_count;

	const char *pt_terms; /* as perf's: "cyc,psb_period=2,tsc=0"; or NULL */
	pid_t only_pid;	      /* PT on CPUs: only while this process runs; or 0 */

	/* PEBS, which any of these implies. NULL and 0 choose defaults. */
	const char *event; /* instructions, branches, loads, stores or rNNNN */
	uint64_t sample_period;
	uint32_t min_latency; /* of loads, in cycles */

	uint64_t history; /* with @last: keep this many branches instead, if memory allows */

	/*
	 * Nothing is recorded, and no stop counts, until a thread is about to run this; or NULL. It
	 * is FUNCTION or FILE:LINE, perhaps with @FILE, or the first address of START-END. With #N
	 * at the end it is the Nth hit, over all threads and children. Not with PER_CPU or
	 * PERF_EVENT.
	 */
	const char *start;

	/* For the search for ranges, stops and the start; or NULL. See <dstrace/files.h>. */
	const struct dstrace_file_watcher *watcher;
};

struct dstrace_launch {
	size_t size;
	char *const *argv; /* argv[0] is looked up in PATH */
	/* Runs in the child just before the exec. May be NULL. */
	void (*prepare)(void *context);
	void *context;

	pid_t pid;	/* out: the child, for which the caller waits */
	int exec_errno; /* out: not 0 if it was the exec that failed */
};

struct dstrace_recorder_status {
	size_t size;
	uint64_t records; /* given to the writer; bytes, for PT */
	uint64_t threads; /* or CPUs, traced so far */
	uint64_t live;	  /* of those, the ones whose trace has not ended */
	uint64_t gaps;
	uint64_t privileged; /* traces that an exec ended */
	uint64_t untraced;   /* new tasks that could not be followed */
	const char *untraced_reason;

	/* The latest unhandled signal of the kind that dumps core; all 0 if there was none. */
	pid_t fatal_pid;
	pid_t fatal_tid;
	int fatal_signal;
	uint64_t fatal_ip;

	pid_t stopped_tid; /* the first thread to reach a stop, or 0 */

	/* The trace has been ended because the file could grow no more; the writer's status says
	 * why. */
	uint64_t no_room; /* 0 or 1 */

	uint64_t branches; /* given to the writer, under emulation; else 0 */

	pid_t started_tid;     /* the thread that reached the start, or 0 */
	uint32_t awaits_start; /* 1 while there is a start that has not been reached */
	uint64_t start_hits;   /* if it still is 1 after the finish: how many hits there were */

	/* Bytes of other code that the ranges hold, since the CPU has too few for every part. */
	uint64_t range_extra;
};

/* What @options points to must outlive the recorder. */
DSTRACE_API int dstrace_recorder_open(const struct dstrace_recorder_options *options,
				      struct dstrace_recorder **recorder,
				      struct dstrace_error *error);

/* Ends every trace. @recorder may be NULL. */
DSTRACE_API void dstrace_recorder_close(struct dstrace_recorder *recorder);

/* Fills in what the writer must know about the trace and the CPU. Set the size first. */
DSTRACE_API void dstrace_recorder_describe(const struct dstrace_recorder *recorder,
					   struct dstrace_writer_options *options);

/*
 * Runs a command, traced from its first instruction with its threads and children.
 * A recorder of CPUs just runs it. On failure there is no child to wait for.
 */
DSTRACE_API int dstrace_recorder_launch(struct dstrace_recorder *recorder,
					struct dstrace_launch *launch, struct dstrace_error *error);

/*
 * Every thread of a process that the caller may ptrace, and all that they create.
 * Each way to attach gives @writer the names and mappings that its target already has.
 */
DSTRACE_API int dstrace_recorder_attach(struct dstrace_recorder *recorder, pid_t pid,
					struct dstrace_writer *writer, struct dstrace_error *error);

/*
 * The calling thread alone, from the return of this call up to the finish. It never waits for
 * its reader: what does not fit in its ring is a gap, unless another thread pumps.
 */
DSTRACE_API int dstrace_recorder_attach_self(struct dstrace_recorder *recorder,
					     struct dstrace_writer *writer,
					     struct dstrace_error *error);

/* Needs CAP_PERFMON. */
DSTRACE_API int dstrace_recorder_attach_cpus(struct dstrace_recorder *recorder, const int *cpus,
					     size_t count, struct dstrace_writer *writer,
					     struct dstrace_error *error);

/*
 * For a debugger: adds a thread that the caller has attached with ptrace, until it detaches.
 * The recorder needs @last, serves one process, and has no other target and no writer.
 * It follows no new thread and never makes one wait: pump it at each stop, with a NULL writer.
 */
DSTRACE_API int dstrace_recorder_add_tracee(struct dstrace_recorder *recorder, pid_t tid,
					    struct dstrace_error *error);

/* What a flight recorder holds of a stopped or ended thread, or with 0 of all. Tracing goes on. */
DSTRACE_API int dstrace_recorder_snapshot(struct dstrace_recorder *recorder, pid_t tid,
					  struct dstrace_trace **trace,
					  struct dstrace_error *error);

/* For poll(): readable when there is something to pump. */
DSTRACE_API int dstrace_recorder_fd(const struct dstrace_recorder *recorder);

/* Empties the rings. Never waits. With @last, it writes nothing before the finish. */
DSTRACE_API int dstrace_recorder_pump(struct dstrace_recorder *recorder,
				      struct dstrace_writer *writer, struct dstrace_error *error);

/*
 * Adds a DSTRACE_MOMENT_LOOK of each traced thread, and pumps. The threads go on as before. It
 * waits 5 s for one that is kept from answering, whose moment then lacks registers.
 */
DSTRACE_API int dstrace_recorder_look(struct dstrace_recorder *recorder,
				      struct dstrace_writer *writer, struct dstrace_error *error);

/* Stops tracing and writes all that is left. With @last, if room is short, the newest of it. */
DSTRACE_API int dstrace_recorder_finish(struct dstrace_recorder *recorder,
					struct dstrace_writer *writer, struct dstrace_error *error);

/* Lasts as long as @recorder, and changes with each call above. */
DSTRACE_API const struct dstrace_recorder_status *
dstrace_recorder_status(const struct dstrace_recorder *recorder);

#endif
