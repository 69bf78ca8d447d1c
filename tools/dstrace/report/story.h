/* SPDX-License-Identifier: GPL-2.0 */
/* The story of one thread: where it went wrong, and its last steps before that. */
#ifndef STORY_H
#define STORY_H

#include "endings.h"
#include "rows.h"
#include "walk.h"

/* It starts as all zeros, but for @show, and tells one story at a time. */
struct story {
	struct show *show;
	struct places places[SCOPES];
	struct tail tail;
	struct steps steps;
	struct walk walk;
	struct rows rows;
};

/* Reads the thread. False if the trace shows that the ending was not what it might have been. */
bool story_read(struct story *story, const struct ending *ending);

/* Reads a little of a thread that did not end by itself, for story_choose(). */
void story_glance(struct story *story, const struct dstrace_thread *thread);

/* Finds at most @lines of last steps, in the narrowest scope up to @widest that has any. */
void story_choose(struct story *story, size_t lines, enum scope widest);

/* The last step that was chosen, or NULL. */
const struct step *story_last_step(const struct story *story);

/* Whether a Rust panic is among the branches that were read. */
bool story_has_panic(const struct story *story);

void story_free(struct story *story);

#endif
