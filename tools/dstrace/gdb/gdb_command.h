/* SPDX-License-Identifier: GPL-2.0 */
/* dstrace gdb: opens a recording in GDB. */
#ifndef GDB_COMMAND_H
#define GDB_COMMAND_H

#include "common/cli.h"

extern const struct command gdb_command;

#endif
