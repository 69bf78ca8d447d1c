/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The requests of tools/gdb/dstrace-replay.py. They have a pair of named pipes, because GDB drops
 * its frames when a script sends a packet, also in the middle of unwinding. Numbers are in hex.
 */
#ifndef GDB_SCRIPT_H
#define GDB_SCRIPT_H

#include "server_state.h"

/* Makes the pipes, and puts the path of their folder. */
void script_connect(struct server *server, FILE *out);

/* @request is SERIAL:NAME:ARGUMENTS. The answer begins with the same serial number. */
void script_answer(struct server *server, char *request, FILE *out);

#endif
