/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Takes the module's place under <dstrace/feedback.h>, so that the library's own start and stop
 * can be timed on a trace from elsewhere. There can be one feedback.
 */
#ifndef BENCH_OUTSIDE_REPLAY_H
#define BENCH_OUTSIDE_REPLAY_H

#include <dstrace/feedback.h>

#include "input.h"

/*
 * It covers all of @pages. The library reads code only from ELF files, so @core is what
 * pages-to-core has made of them. No input may be longer than @longest. Exits on an error.
 */
struct dstrace_feedback *replay_open(const struct pages *pages, const char *core, size_t longest,
				     uint8_t *bitmap, size_t bitmap_size);

/* Does what the CPU would between a start and a stop. */
void replay_write(struct bytes input);

#endif
