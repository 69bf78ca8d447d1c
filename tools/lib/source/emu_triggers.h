/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Telling the translators of the start and the counted stops. */
#ifndef DSTRACE_SOURCE_EMU_TRIGGERS_H
#define DSTRACE_SOURCE_EMU_TRIGGERS_H

#include "emu/pool.h"
#include "source/triggers.h"

/* Before the pool has a tracer. */
int pool_set_triggers(struct pool *pool, const struct triggers *triggers,
		      struct dstrace_error *error);

/* Empty if @fd is -1. */
struct pool_code pool_code_at(int fd, uint64_t offset);

#endif
