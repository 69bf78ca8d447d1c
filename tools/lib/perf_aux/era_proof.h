/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* What the mapped files say about a branch, as evidence of which of them was mapped. */
#ifndef DSTRACE_PERF_AUX_ERA_PROOF_H
#define DSTRACE_PERF_AUX_ERA_PROOF_H

#include "perf_read/trace.h"

/* It starts as all zeros, but for @trace. */
struct proof {
	struct dstrace_trace *trace;
	struct code *code;
	struct blocks *blocks;
	struct arena arena;
	struct table entries; /* by the index of an object */
	bool no_memory;
};

enum verdict {
	PROOF_NO,
	PROOF_UNKNOWN, /* the file is not at hand */
	PROOF_YES,
};

/* Before the two below. It reads the recording, which they do not. */
void proof_prepare(struct proof *proof);

/* Whether the instruction at @from can branch to @to. */
enum verdict proof_of_branch(struct proof *proof, const struct code_view *view, uint64_t from,
			     uint64_t to);

/* Whether @address is the entry point of the file that is mapped there. */
enum verdict proof_of_entry(struct proof *proof, const struct dstrace_space *space,
			    uint64_t address);

void proof_close(struct proof *proof);

#endif
