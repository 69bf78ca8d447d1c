/* SPDX-License-Identifier: GPL-2.0 */
/* The part of a report that is about one thread. */
#ifndef CHAPTER_H
#define CHAPTER_H

#include "story.h"

/* With fewer lines, a chapter would say too little. */
#define SHORTEST_CHAPTER 11

/* Prints the stack and the last steps of a story that has been read. Returns how many lines. */
size_t chapter_print(struct story *story, const struct ending *ending, size_t lines);

/* Prints where other threads of the process of @thread were. Returns how many of @lines it took. */
size_t chapter_print_bystanders(struct story *story, const struct endings *endings,
				const struct dstrace_thread *thread, size_t lines);

#endif
