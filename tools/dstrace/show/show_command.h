/* SPDX-License-Identifier: GPL-2.0 */
/* The command "dstrace show", for the table in main.c. */
#ifndef SHOW_COMMAND_H
#define SHOW_COMMAND_H

#include "common/cli.h"

extern const struct command show_command;

#endif
