/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* What the kernel module offers on this machine. */
#ifndef DSTRACE_DEVICE_H
#define DSTRACE_DEVICE_H

#include <dstrace/base.h>

struct dstrace_machine {
	size_t size;
	char generation[32]; /* of its Debug Store; "" if it has none */
	unsigned int family;
	unsigned int model;
	unsigned int stepping;
	bool pti;	      /* page-table isolation is on */
	bool pause_by_signal; /* always false */
};

enum dstrace_backend_state {
	DSTRACE_BACKEND_ABSENT,
	DSTRACE_BACKEND_UNTESTED, /* usable, but ds_selftest could not run */
	DSTRACE_BACKEND_READY,
	DSTRACE_BACKEND_FAILED, /* disabled by ds_selftest */
};

/* These come in arrays, so the layout is fixed. */
struct dstrace_ability {
	const char *name;
	uint32_t value; /* 1 or 0, a count or a bitmap */
};

struct dstrace_backend_info {
	size_t size;
	enum dstrace_backend_state state;
	char reason[256]; /* why it is not ready */
	size_t ability_count;
	struct dstrace_ability abilities[32]; /* of PT, under perf's names */
	size_t event_count;
	struct dstrace_ability events[8]; /* of PEBS, with their codes */
};

/* A place in the kernel that the module has failed to hook. */
struct dstrace_missing_hook {
	size_t size;
	char name[64];	      /* of a function or a tracepoint */
	char needed_for[128]; /* what does not work without it */
};

struct dstrace_selftest_result {
	size_t size;
	char *ktap; /* for the caller to free() */
	unsigned int passed;
	unsigned int failed;
	unsigned int skipped;
};

/* Each fails with -ENODEV if the module is not loaded, and -EACCES without the right to use it. */
DSTRACE_API int dstrace_get_machine(struct dstrace_machine *machine, struct dstrace_error *error);

DSTRACE_API int dstrace_get_backend(enum dstrace_trace_kind kind, struct dstrace_backend_info *info,
				    struct dstrace_error *error);

/* @index counts from 0, and -ENOENT follows the last. */
DSTRACE_API int dstrace_get_missing_hook(unsigned int index, struct dstrace_missing_hook *hook,
					 struct dstrace_error *error);

/* 0 if a recorder with DSTRACE_TRACE_EMULATED would find all that it needs. */
DSTRACE_API int dstrace_check_emulator(struct dstrace_error *error);

/* Runs ds_selftest afresh, which needs CAP_PERFMON. A failed case is a result, not an error. */
DSTRACE_API int dstrace_run_selftest(struct dstrace_selftest_result *result,
				     struct dstrace_error *error);

#endif
