/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * An open recording. Opening loads the machine; the trace itself stays in the
 * file, as steps. A step has a place, which is never 0, and knows the place of
 * its thread's step before. How steps are found depends on who wrote the file.
 */
#ifndef DSTRACE_PERF_READER_H
#define DSTRACE_PERF_READER_H

#include "decode/bts.h"
#include "decode/machine.h"
#include "perf/records.h"

struct step {
	enum dstrace_item_type type;
	pid_t pid;
	pid_t tid;
	int cpu;
	uint64_t time;
	uint64_t position; /* in the machine's past */
	uint64_t place;
	uint64_t previous; /* 0 at the start of a chain */
	uint32_t reason;
	uint64_t value; /* records lost, or ns waited */
	uint64_t data_offset;
	uint64_t data_size;
};

struct dstrace_trace {
	struct dstrace_trace_info info;
	struct records records;
	struct file_header header;
	struct timespec modified;
	struct auxtrace_info_record auxtrace;
	uint64_t sample_id_fields;    /* of the event that made the trace */
	struct dstrace_error problem; /* what dstrace_trace_check() says */
	struct machine machine;

	enum bts_zero zero;
	uint64_t first_place;
	/* Reads the first step from @place on, and moves @place past it. 0 if there is none. */
	int (*read_step)(struct dstrace_trace *trace, uint64_t *place, struct step *step,
			 struct dstrace_error *error);
	ARRAY(struct step) listed_steps; /* of a file from perf */
};

/* Reads the header, and finds out what kind of trace there is. @after is what follows that. */
int header_load(struct dstrace_trace *trace, uint64_t *after, struct dstrace_error *error);

/* Checks the sections after the records, and gives their build ids to the machine. */
int header_load_features(struct dstrace_trace *trace, struct dstrace_error *error);

/* Tells the machine of a name, a fork or a mapping, and ignores other records. */
int sideband_load(struct dstrace_trace *trace, struct record *record, struct dstrace_error *error);

/*
 * Each fills the machine and provides the steps. After -EBADMSG the trace is
 * usable, and ends where the damage is. @begin is the first note.
 */
int own_load(struct dstrace_trace *trace, struct record *begin, struct dstrace_error *error);
int foreign_load(struct dstrace_trace *trace, struct dstrace_error *error);

#endif
