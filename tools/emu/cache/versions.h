/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Code that no file holds goes into the recording, a page at a time. Each live fragment of such a
 * page agrees with the page's latest version.
 */
#ifndef DSTRACE_EMU_CACHE_VERSIONS_H
#define DSTRACE_EMU_CACHE_VERSIONS_H

#include "cache/block.h"
#include "cache/fragments.h"

/* Makes the recording agree with @block. False if the cache must be flushed first. */
bool versions_save(struct thread *thread, const struct block *block);

/* Whether the program still has the code that @fragment was made from. */
bool versions_hold(const struct fragment *fragment);

/* A new process has no versions in the recording. False, with nothing done, if there are too many.
 */
bool versions_repeat(struct thread *thread);

#endif
