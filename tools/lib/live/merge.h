/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Merging the logs and data of many tracers into one recording, in order of time. */
#ifndef DSTRACE_LIVE_MERGE_H
#define DSTRACE_LIVE_MERGE_H

#include <linux/dstrace.h>

#include <dstrace/recorder.h>

#include "base/array.h"
#include "pt/pt_encode.h"

/* A feed is what is still to be written of one tracer, from its rings or from a copy of them. */
struct feed {
	const char *log;
	size_t log_size;
	const char *data;
	uint64_t position;    /* of data[0] */
	uint64_t data_end;    /* a position; the log may reach further */
	uint64_t overwritten; /* records before all this, not yet reported */

	/* These carry over from one merge to the next. */
	int traced_cpu; /* or -1 for a task */
	bool log_only;
	struct dstrace_origin task; /* whose branches come next */
	bool has_run;
	bool is_first;		      /* of the recorder, until its end is written */
	bool clocked;		      /* a mark with the TSC follows each batch of its data */
	bool lost_mappings;	      /* until the recorder has listed them again */
	struct pt_encoding encoding;  /* if the data is a journal */
	struct feed_moments *moments; /* what is held back of those; or NULL */
	uint32_t last_occasion;
	size_t faults_ahead; /* among the records that this merge has yet to write */
	uint64_t looked;     /* the time of its latest look */
};

struct forked_task {
	pid_t pid;
	pid_t tid;
};

/* A thread in a PID namespace below the recorder's. */
struct inner_id {
	pid_t pid;
	pid_t tid;
	pid_t inner;
};

struct merge {
	struct dstrace_recorder_status *status;
	struct dstrace_writer *writer;
	struct dstrace_error *error;
	size_t record_size;
	uint64_t time;			  /* of the last event written */
	ARRAY(struct forked_task) unseen; /* forked, but with no tracer yet */
	ARRAY(struct inner_id) inner_ids; /* of the threads that have been looked at */
	bool data_maps;			  /* mappings of data are wanted too */
	uint8_t *encoded; /* PT_ENCODED_MAX bytes if the data are journals; else NULL */
	bool saves_code;
	bool is_flight;
	bool source_has_all_code; /* also that of a process which was running before */
};

/*
 * Writes the feeds' log records up to @until, in order of time, with the data
 * between them, and moves each feed past what it wrote.
 */
int merge_feeds(struct merge *merge, struct feed *const *feeds, size_t count, uint64_t until);

static inline const struct dstrace_log_header *log_record(const char *log, size_t offset)
{
	return (const struct dstrace_log_header *)(log + offset);
}

static inline struct dstrace_writer_mapping logged_mapping(const struct dstrace_log_map *map)
{
	return (struct dstrace_writer_mapping){
		.size = sizeof(struct dstrace_writer_mapping),
		.start = map->start,
		.length = map->length,
		.offset = map->offset,
		.major = map->major,
		.minor = map->minor,
		.inode = map->inode,
		.prot = map->prot,
		.flags = map->flags,
		.path = map->path,
	};
}

#endif
