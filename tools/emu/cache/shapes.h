/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Zydis takes several times as long as all the rest of a translation. But a program has only some
 * hundred shapes of instruction, so what Zydis has said of each is kept.
 */
#ifndef DSTRACE_EMU_CACHE_SHAPES_H
#define DSTRACE_EMU_CACHE_SHAPES_H

#include "cache/form.h"

/* As form_decode(), but it may read 16 bytes whatever @size is. With the lock. */
bool form_of(struct thread *thread, const uint8_t *bytes, size_t size, struct form *form);

#endif
