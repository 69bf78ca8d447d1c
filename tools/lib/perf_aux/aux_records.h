/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* One pass over a file of perf's that has a branch trace, to find its data and its sideband. */
#ifndef DSTRACE_PERF_AUX_AUX_RECORDS_H
#define DSTRACE_PERF_AUX_AUX_RECORDS_H

#include "perf_aux/aux_losses.h"
#include "perf_aux/snapshots.h"
#include "perf_read/timeline.h"

/* Some trace data, or the place of a PERF_RECORD_LOST among it. */
struct aux_chunk {
	uint32_t type; /* RECORD_AUXTRACE, PERF_RECORD_SAMPLE or PERF_RECORD_LOST */
	pid_t tid;
	int cpu;
	uint64_t time; /* of a sample or a loss; 0 if unknown */
	uint64_t tsc;  /* from about then */
	struct snapshot snapshot;
};

struct aux_loss {
	pid_t tid;
	int cpu;
	struct loss loss;
};

/* It starts as all zeros. */
struct aux_records {
	struct timeline timeline;
	ARRAY(struct aux_chunk) chunks; /* in the order of the file */
	ARRAY(struct aux_loss) losses;
	bool sampled;	   /* the trace is inside samples: --aux-sample */
	struct table cpus; /* for each id of an event, an int */
};

/* Also fills the machine. After -EBADMSG it has what came before the damage. */
int aux_records_load(struct aux_records *aux, struct dstrace_trace *trace,
		     struct dstrace_error *error);

void aux_records_free(struct aux_records *aux);

#endif
