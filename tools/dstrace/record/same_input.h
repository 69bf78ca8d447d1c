/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives each run of a command the same standard input. A file is rewound. What comes from a pipe
 * or a socket is saved as the runs ask for it, since it may never end. A terminal is left alone.
 */
#ifndef SAME_INPUT_H
#define SAME_INPUT_H

#include <stdbool.h>
#include <sys/types.h>

struct same_input {
	off_t offset; /* in a file; or -1 */
	int source;   /* the pipe or socket; or -1 */
	int saved;
	pid_t feeder; /* or 0 */
	int lifeline; /* a byte on it ends the feeder */
};

/* These two return false after a message. */
bool same_input_open(struct same_input *input);
bool same_input_begin_run(struct same_input *input);

/* False, after a message, if some of the input could not be saved. */
bool same_input_end_run(struct same_input *input);

#endif
