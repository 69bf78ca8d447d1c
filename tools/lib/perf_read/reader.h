/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * An open recording. Opening loads the machine; the trace itself stays in the
 * file, as steps. A step has a place, which is never 0, and knows the place of
 * its thread's step before. How steps are found depends on who wrote the file.
 */
#ifndef DSTRACE_PERF_READ_READER_H
#define DSTRACE_PERF_READ_READER_H

#include "decode/bts.h"
#include "model/code.h"
#include "perf_file/records.h"
#include "pt/pt_stream.h"

struct step {
	enum dstrace_item_type type;
	pid_t pid;
	pid_t tid;
	int cpu;
	uint64_t time;
	uint64_t position; /* in the machine's past */
	uint64_t place;
	uint64_t previous; /* 0 at the start of a chain */
	uint64_t stream;   /* PT goes on from the step before with the same */
	uint32_t reason;   /* of a gap or a switch; for samples, the size of each */
	uint64_t value;	   /* records lost, or ns waited */
	uint64_t data_offset;
	uint64_t data_size;
};

struct spare_decoder {
	struct pt_decoder *decoder; /* or NULL */
	bool timed;
	bool libipt_only;
};

struct dstrace_trace {
	struct dstrace_trace_info info;
	struct records records;
	struct file_header header;
	bool piped;
	bool foreign; /* perf wrote it */
	struct auxtrace_info_record auxtrace;
	struct auxtrace_info_pt auxtrace_pt;
	uint64_t first_event_fields;
	struct arena events;
	struct table event_fields;		      /* a uint64_t for each id of an event */
	uint64_t sample_id_fields;		      /* of the event that made the trace */
	ARRAY(struct sampled_event *) sampled_events; /* in a trace of samples */
	struct table sampled;			      /* the same, by each of their ids */
	struct dstrace_error problem;		      /* what dstrace_trace_check() says */
	struct dstrace_error packing; /* damage to the compression, which explains any other */
	struct machine machine;

	struct pt_hardware hardware;
	struct dstrace_decoding decoding;
	bool shared_streams; /* a stream of PT has the steps of many threads */
	struct code *code;   /* once a cursor has needed it */
	struct spare_decoder spare;

	enum bts_zero zero;
	uint64_t first_place;
	/* Reads the first step from @place on, and moves @place past it. 0 if there is none. */
	int (*read_step)(struct dstrace_trace *trace, uint64_t *place, struct step *step,
			 struct dstrace_error *error);
	ARRAY(struct step) listed_steps; /* of a file with no notes */
};

/* Returns the @result of unpacking, unless that is only damage, which is told later. */
int reader_note_damage(struct dstrace_trace *trace, int result, const struct dstrace_error *problem,
		       struct dstrace_error *error);

/* Reads the header, and finds out what kind of trace there is. @after is what follows that. */
int header_load(struct dstrace_trace *trace, uint64_t *after, struct dstrace_error *error);

/* Reads the attributes of the events. In a pipe they are records, which come before @end. */
int attrs_load(struct dstrace_trace *trace, uint64_t end, struct dstrace_error *error);

/* Makes @feature the body of one. False if the file lacks it, or has lost it. */
bool features_find(struct dstrace_trace *trace, enum feature bit, struct record *feature);

/* Takes what the features say of the CPU and the events. Damage costs only that. */
void features_describe(struct dstrace_trace *trace);

/* After the records: gives the build ids to the machine, and checks that the file is whole. */
int features_finish(struct dstrace_trace *trace, struct dstrace_error *error);

/* Tells the machine of a name, a fork or a mapping, and ignores other records. */
int sideband_load(struct dstrace_trace *trace, struct record *record, struct dstrace_error *error);

/*
 * Each fills the machine and provides the steps. After -EBADMSG the trace is
 * usable, and ends where the damage is; ours also after -ENOMEM, if a limit of
 * the machine was the cause. @begin is the first note.
 */
int native_load(struct dstrace_trace *trace, struct record *begin, struct dstrace_error *error);
int bts_load_foreign(struct dstrace_trace *trace, struct dstrace_error *error);
int pt_load_foreign(struct dstrace_trace *trace, struct dstrace_error *error);
int pebs_load_foreign(struct dstrace_trace *trace, struct dstrace_error *error);
int raw_pt_load(struct dstrace_trace *trace, const struct dstrace_raw_pt *options,
		struct dstrace_error *error);

void reader_set_cpu(struct dstrace_trace *trace, unsigned int family, unsigned int model,
		    unsigned int stepping);

/* Makes the list the source of steps. */
void listed_begin(struct dstrace_trace *trace);

/* Fills in the step's process and places. False if there is no memory. */
bool listed_add_step(struct dstrace_trace *trace, struct step step);

#endif
