/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The BTS buffer that the ptrace requests show to a debugger. */
#ifndef DSTRACE_PTRACE_HISTORY_H
#define DSTRACE_PTRACE_HISTORY_H

#include <dstrace/ptrace.h>

#include "live/rings.h"

/* The buffer that a debugger sees: a tracer's two rings, merged into one of bts_structs. */
struct history {
	struct ptrace_bts_config config;
	struct source source;
	struct rings rings;
	uint64_t data_position; /* how far each ring has been merged */
	uint64_t log_position;

	struct bts_struct *slots;
	size_t capacity;
	uint64_t added; /* since the last rewind */
};

/* Fails with the errno of the ptrace request, negated. The tracee is stopped. */
int history_open(struct history *history, pid_t tid, const struct ptrace_bts_config *config);
void history_close(struct history *history);

void history_update(struct history *history);
size_t history_count(const struct history *history);

/* Age 0 is the newest. */
struct bts_struct history_get(const struct history *history, size_t age);

/* Records that have found no slot yet stay, unless @all. */
void history_rewind(struct history *history, bool all);

#endif
