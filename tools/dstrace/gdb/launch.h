/* SPDX-License-Identifier: GPL-2.0 */
/* Starts GDB as a child, with the script, and serves it. */
#ifndef GDB_LAUNCH_H
#define GDB_LAUNCH_H

#include "session.h"

/* @arguments end with NULL. Returns GDB's exit status. */
int launch_gdb(struct session *session, const char *gdb, char **arguments);

#endif
