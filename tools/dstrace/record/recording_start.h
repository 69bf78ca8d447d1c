/* SPDX-License-Identifier: GPL-2.0 */
/* The start of a recording: its rings, its file, and what it traces. */
#ifndef RECORDING_START_H
#define RECORDING_START_H

#include "recording_state.h"

/* @argv is our own command line. A failure is described in the recording's error. */
int recording_start(struct recording *recording, char **argv);

#endif
