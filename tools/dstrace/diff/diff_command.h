/* SPDX-License-Identifier: GPL-2.0 */
/* The command "dstrace diff", for the table in main.c. */
#ifndef DIFF_COMMAND_H
#define DIFF_COMMAND_H

#include "common/cli.h"

extern const struct command diff_command;

#endif
