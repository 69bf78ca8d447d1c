/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Recording the names of code that the kernel generates: BPF programs, trampolines, kprobes. */
#ifndef DSTRACE_PERF_WRITE_SAVE_GENERATED_H
#define DSTRACE_PERF_WRITE_SAVE_GENERATED_H

#include "base/array.h"
#include "perf_write/sink.h"

struct generated_symbol {
	uint64_t address;
	char *name;
};

typedef ARRAY(struct generated_symbol) generated_list;

/* As perf's record. @at is NULL for code that was there before, and @name for code that goes. */
void save_generated_symbol(struct sink *sink, const struct dstrace_origin *at, uint64_t address,
			   uint64_t size, const char *name);

/* Notes a line of /proc/kallsyms, from its name on, if it is of such code. */
void generated_note(generated_list *list, struct sink *sink, uint64_t address, const char *rest);

/* Saves what was noted, and frees it. @kcore may be -1. */
void generated_save(generated_list *list, struct sink *sink, int kcore, bool with_code);

#endif
