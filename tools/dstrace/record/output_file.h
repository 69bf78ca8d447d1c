/* SPDX-License-Identifier: GPL-2.0 */
/* The file that a recording is written to when -o names none, and sending it on for -o -. */
#ifndef OUTPUT_FILE_H
#define OUTPUT_FILE_H

#include <dstrace/base.h>

/* Moves standard output to a new descriptor, and returns that; or -1, after a message. */
int output_file_take_stdout(void);

/* If @out is an empty file, a descriptor with which to record straight into it; or -1. */
int output_file_reopen(int out);

/* A file with no name, for a whole trace, which may be too large for memory. */
int output_file_temporary(struct dstrace_error *error);

const char *output_file_folder(void);

/*
 * Gives the finished recording in @file to @out, and closes that. Unless it is to be @kept, its
 * blocks are freed on the way, so that one disk need not hold both. False after a message.
 */
bool output_file_send(int file, int out, bool kept);

#endif
