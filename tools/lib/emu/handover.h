/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * A trace cannot be decoded without the files that were mapped, and a program may delete one at
 * once. So a translator waits, when it first maps a file, until the recorder has that open.
 */
#ifndef DSTRACE_EMU_HANDOVER_H
#define DSTRACE_EMU_HANDOVER_H

#include "emu/tracer.h"

#define MOST_HANDED 64

/* A queue from one thread of the recorder to another. It starts as all zeros. */
struct handover {
	struct dstrace_ioc_file files[MOST_HANDED];
	uint32_t head;
	uint32_t tail;
};

/* Opens the file that @tracer offers, if any, and lets its thread go on. */
void handover_answer(struct handover *handover, struct pool *pool, struct emu_tracer *tracer);

/* As DSTRACE_IOC_FILE. */
void handover_next(struct handover *handover, struct pool *pool, struct dstrace_ioc_file *file);

void handover_close(struct handover *handover);

#endif
