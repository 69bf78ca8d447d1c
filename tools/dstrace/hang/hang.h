/* SPDX-License-Identifier: GPL-2.0 */
/* The report on a command that was interrupted, timed out or looked at: where each thread is. */
#ifndef HANG_H
#define HANG_H

#include "show/show_state.h"

/*
 * @signal is the one that interrupted the command: -1 if none did, and 0 if that is unknown. False
 * if it finds no thread.
 */
bool hang_print(struct show *show, int signal);

#endif
