/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Copies files into the cache, with their debug files and sources. It has a thread of its own,
 * since other files must be identified meanwhile.
 */
#ifndef DSTRACE_KEEP_COPIER_H
#define DSTRACE_KEEP_COPIER_H

#include "store/cache.h"

struct copier;

/* NULL if there is no memory. */
struct copier *copier_open(void);

/* Takes over @file and @root, under which the file is at @path. Waits only if far behind. */
void copier_add(struct copier *copier, struct part file, int root, const char *path,
		const struct file_id *id);

/* Waits for all that was added, and returns the first failure so far. */
int copier_wait(struct copier *copier, struct dstrace_error *error);

/* Waits too. @copier may be NULL. */
void copier_close(struct copier *copier);

#endif
