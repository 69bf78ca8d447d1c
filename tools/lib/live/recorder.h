/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
#ifndef DSTRACE_LIVE_RECORDER_H
#define DSTRACE_LIVE_RECORDER_H

#include "live/backlog.h"
#include "live/code.h"
#include "live/device.h"

#define EVERY_PROCESS (-1)

/* One tracer. A flight recorder keeps it to the end, but unmaps it when its task has gone. */
struct stream {
	struct feed feed;
	struct rings rings;
	struct backlog backlog;
	uint64_t log_head; /* when the feed was last filled */
	bool ended;	   /* likewise */
	pid_t tid;
};

struct dstrace_recorder {
	struct dstrace_recorder_options options;
	struct dstrace_recorder_status status;
	struct dstrace_ioc_info info;
	struct dstrace_ioc_attach settings; /* the unit, its own fields and the ranges */
	struct saved_code code;
	struct source source;
	ARRAY(struct stream *) streams; /* mapped */
	ARRAY(struct stream *) sealed;
	struct merge merge;

	pid_t running_before; /* whose names and mappings /proc must supply; 0 for none */
	pid_t debugged;	      /* the process whose tracees these are; or 0 */
	char untraced_reason[DSTRACE_TEXT_SIZE];
};

/* Maps the tracers that the source has announced since the last call. */
int recorder_collect(struct dstrace_recorder *recorder, struct dstrace_error *error);

/* sizes.c: the request for each of @targets tasks or CPUs, less the target. */
int recorder_check_sizes(const struct dstrace_recorder *recorder, struct dstrace_error *error);
struct dstrace_ioc_attach recorder_request(const struct dstrace_recorder *recorder, size_t targets);

/* procfs.c */
typedef ARRAY(pid_t) id_list;

typedef int mapping_visitor(const struct dstrace_writer_mapping *mapping, void *context);

/* Calls @visit with each executable mapping until that returns non-zero, and returns that. */
int visit_mappings(pid_t tid, mapping_visitor *visit, void *context);
int list_threads(pid_t pid, id_list *tids);
int64_t read_status_number(pid_t tid, const char *label);
bool thread_is_dead(pid_t tid);
int write_running_tasks(struct merge *merge, pid_t pid, uint64_t time);
int write_surviving_code(struct merge *merge, bool of_every_process);

#endif
