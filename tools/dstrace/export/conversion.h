/* SPDX-License-Identifier: GPL-2.0 */
/* What the exports of call stacks share. */
#ifndef EXPORT_CALLS_H
#define EXPORT_CALLS_H

#include "common/call_tracker.h"
#include "export.h"
#include "print/labels.h"

/* Walks the whole trace, and leaves every frame. @walk has its callbacks and its depth. */
int export_walk(struct export_job *job, struct walk *walk, struct labels *names);

/* Ends the life of the names too. */
void export_walk_close(struct walk *walk, struct labels *names);

#endif
