/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A recording from start to end. Fill in the options of a zeroed struct recording, prepare it, and
 * make it.
 */
#ifndef RECORDING_H
#define RECORDING_H

#include "recording_state.h"

/* Takes over the signals, and standard output for -o -. False after a message. */
bool recording_prepare(struct recording *recording);

/*
 * Traces the target to its end, calls @finish if that went well, and waits for the command. @argv
 * is our own command line. @finish returns false after a message. Returns our exit status.
 */
int recording_make(struct recording *recording, char **argv, bool (*finish)(struct recording *));

/* For @finish: opens what was recorded, under @name. NULL after a message. */
struct dstrace_trace *recording_read_back(struct recording *recording, const char *name);

#endif
