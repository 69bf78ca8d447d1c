/* SPDX-License-Identifier: GPL-2.0 */
/* Opening and finishing the file of a recording, and telling what happened to it. */
#ifndef RECORDING_FILE_H
#define RECORDING_FILE_H

#include "recording_state.h"

/* @argv is our own command line. A failure is described in the recording's error. */
int recording_file_open(struct recording *recording, char **argv);

/* @error is NULL if the recording has failed already. */
int recording_file_finish(struct recording *recording, struct dstrace_error *error);

/* After a lack of room: names the folder, if the file is a temporary one. */
void recording_file_advise(const struct recording *recording);

#endif
