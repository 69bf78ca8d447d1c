/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * What perf record --kcore saves of the kernel and its modules: their code as an ELF core, and
 * /proc/kallsyms. It copies them before the trace, and then records each patch to the code.
 */
#ifndef DSTRACE_PERF_READ_KCORE_H
#define DSTRACE_PERF_READ_KCORE_H

#include "perf_read/trace.h"

/* In the folder, and as the key and the members of an archive. */
#define KCORE_DIR   "kcore_dir"
#define KCORE_CODE  "kcore"
#define KCORE_NAMES "kallsyms"

/* Opens one of those two. Returns 0 or a negative errno. */
int kcore_open(const struct dstrace_trace *trace, const char *name, struct part *part);

/* Gives the machine what there is. After -EBADMSG it has the rest. */
int kcore_load(struct dstrace_trace *trace, struct dstrace_error *error);

/* Takes a PERF_RECORD_TEXT_POKE. A @position of 0 says that its place in the trace is not known. */
int kcore_poke(struct dstrace_trace *trace, struct record *record, uint64_t position,
	       struct dstrace_error *error);

#endif
