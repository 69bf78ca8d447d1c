/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Recording copies of code that is in no file: what a process made, and the kernel's patched text.
 */
#ifndef DSTRACE_PERF_WRITE_SAVE_MEMORY_H
#define DSTRACE_PERF_WRITE_SAVE_MEMORY_H

#include "perf_file/code_notes.h"
#include "perf_write/sink.h"

/* @at is NULL for the kernel. */
void save_memory(struct sink *sink, const struct dstrace_origin *at, uint64_t address,
		 const char *bytes, size_t size);

/* A page as it is from now on. */
void save_code_version(struct sink *sink, const struct dstrace_origin *at, uint64_t address,
		       const char *page);

/* For the kinds that have a struct note_range. */
void save_code_range(struct sink *sink, const struct dstrace_origin *at, enum code_note_kind kind,
		     uint64_t address, uint64_t size);

/* False if that memory cannot be read from @kcore, which may be -1. */
bool read_kernel_memory(int kcore, uint64_t address, void *bytes, size_t size);
bool save_kernel_memory(struct sink *sink, int kcore, uint64_t address, uint64_t size);

#endif
