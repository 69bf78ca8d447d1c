/* SPDX-License-Identifier: GPL-2.0 */
/* Ends a command that has timed out. It shares our process group, so /proc tells what is its. */
#ifndef DESCENDANTS_H
#define DESCENDANTS_H

#include <sys/types.h>

/* Sends SIGTERM to @child and its descendants, and SIGKILL to those that outlive @grace_ms. */
void descendants_end(pid_t child, int grace_ms);

#endif
