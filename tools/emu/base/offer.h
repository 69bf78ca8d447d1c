/* SPDX-License-Identifier: GPL-2.0 */
/* The translator's side of emu/handover.h. */
#ifndef DSTRACE_EMU_BASE_OFFER_H
#define DSTRACE_EMU_BASE_OFFER_H

#include "base/state.h"

/* Before @map is logged: waits until the recorder has its file open, unless it knows that one. */
/* Returns whether the recorder has found it open for writing. */
bool offer_file(struct emu_tracer *tracer, const struct dstrace_log_map *map);

#endif
