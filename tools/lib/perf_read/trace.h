/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * An open recording. Opening loads the threads and mappings into a struct machine. The trace itself
 * stays in the file, and is read as steps.
 *
 * A step is one thing that happened to a thread: some trace data, a gap or a context switch. Its
 * place is a number, never 0, by which it can be read again. It also has the place of the thread's
 * step before, so the steps of a thread form a chain that can be followed backwards.
 *
 * A native recording is one that dstrace wrote: each step is a note in the file, and its place is
 * the note's offset. In a foreign one, which perf wrote, the steps are found at the open and
 * listed.
 */
#ifndef DSTRACE_PERF_READ_TRACE_H
#define DSTRACE_PERF_READ_TRACE_H

#include "base/backend.h"
#include "model/code.h"
#include "model/finder.h"
#include "perf_file/records.h"
#include "perf_read/moment_list.h"
#include "pt/pt_stream.h"

struct step {
	enum dstrace_item_type type;
	pid_t pid;
	pid_t tid;
	int cpu;
	uint64_t time;
	uint64_t position; /* for look-ups in the machine */
	uint64_t place;
	uint64_t previous; /* 0 at the start of a chain */
	uint64_t stream;   /* PT continues from the last step of the same stream */
	uint32_t reason;   /* of a gap or a switch; for samples, the size of each */
	uint64_t value;	   /* records lost, or ns waited */
	uint64_t data_offset;
	uint64_t data_size;
};

/* A decoder costs more to open than the end of a thread to decode, so cursors hand theirs on. */
struct spare_decoders {
	struct pt_decoder *at[DSTRACE_JOBS_MAX];
	size_t count;
	bool timed;
	bool libipt_only;
};

struct dstrace_trace {
	struct dstrace_trace_info info;
	const struct backend *backend;
	struct records records;
	struct file_header header;
	int folder; /* of perf's, which holds the file; or -1 */
	bool piped;
	bool foreign;	  /* perf wrote it */
	bool has_samples; /* it is read for those, and not for AUX data */
	uint64_t body;	  /* the offset of the first sample, or of what follows AUXTRACE_INFO */
	uint32_t written_kind; /* what a native recording says that it is; or 0 */
	struct auxtrace_info_record auxtrace;
	struct auxtrace_info_pt auxtrace_pt;
	uint64_t first_event_fields;
	struct arena events;
	struct table event_fields;		      /* a uint64_t for each id of an event */
	uint64_t sample_id_fields;		      /* of the event that made the trace */
	ARRAY(struct sampled_event *) sampled_events; /* all events, in order */
	struct table sampled;			      /* the same, by each of their ids */
	struct dstrace_error problem;		      /* what dstrace_trace_check() says */
	struct dstrace_error packing; /* damage to the compression, which explains any other */
	struct machine machine;
	struct finder finder;
	ARRAY(struct mapped_part) flat_files; /* under the flat objects of the machine */
	struct moment_list moments;
	uint64_t mappings_lost;	      /* the position from which mappings may be missing, or 0 */
	struct file_proof next_proof; /* for the next MMAP2 record, if it is noted */

	struct pt_hardware hardware;
	struct dstrace_decoding decoding;
	bool shared_streams; /* a stream of PT has the steps of many threads */
	struct code *code;   /* once a cursor has needed it */
	struct spare_decoders spare;

	uint64_t first_place;
	/* Reads the first step from @place on, and moves @place past it. 0 if there is none. */
	int (*read_step)(struct dstrace_trace *trace, uint64_t *place, struct step *step,
			 struct dstrace_error *error);
	ARRAY(struct step) listed_steps; /* of a file with no notes */
};

/* What the reader needs from a backend. */
struct read_ops {
	uint32_t auxtrace_kind; /* in the AUXTRACE_INFO record; unused if it has samples */
	/* Takes what it needs from the event that made the trace, in any file. */
	void (*take_event)(struct dstrace_trace *trace, const struct perf_event_attr *attr);
	/* In a native recording: reads the notes that put_start() wrote after the first. */
	int (*load_setup)(struct dstrace_trace *trace, struct dstrace_error *error);
	/*
	 * In a native recording: @record is a NOTE_DATA. Sets the type of @step and where its data
	 * is, and @record->next to what follows the data.
	 */
	int (*find_data)(struct dstrace_trace *trace, struct record *record, struct step *step,
			 uint32_t preamble, struct dstrace_error *error);
	/*
	 * In a file that perf wrote: fills the machine, and lists the steps. After -EBADMSG the
	 * trace is usable, and ends where the damage is.
	 */
	int (*load_foreign)(struct dstrace_trace *trace, struct dstrace_error *error);
};

void trace_set_backend(struct dstrace_trace *trace, const struct backend *backend);
void trace_set_cpu(struct dstrace_trace *trace, unsigned int family, unsigned int model,
		   unsigned int stepping);

/* Returns the @result of unpacking, unless that is only damage, which is told later. */
int trace_note_damage(struct dstrace_trace *trace, int result, const struct dstrace_error *problem,
		      struct dstrace_error *error);

/* Maps all of @part until the trace is closed. Returns 0 or a negative errno. */
int trace_map_flat(struct dstrace_trace *trace, const struct part *part, struct bytes *flat);

int trace_set_sysroot(struct dstrace_trace *trace, const char *path, struct dstrace_error *error);

void trace_close_decoders(struct dstrace_trace *trace);

/* Sets @trace->code, unless it is set. False if there is no memory. */
bool trace_open_code(struct dstrace_trace *trace);

#endif
