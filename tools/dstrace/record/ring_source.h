/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Chooses the source of a recorder's rings: the dstrace module if it can serve, else the
 * kernel's own perf drivers, else the emulator.
 */
#ifndef RING_SOURCE_H
#define RING_SOURCE_H

#include "record_options.h"

/* Opens the recorder that @options ask for. If it does without the module, it says so. */
int ring_source_open(const struct record_options *options, struct dstrace_recorder **recorder,
		     struct dstrace_error *error);

#endif
