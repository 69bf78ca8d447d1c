/* SPDX-License-Identifier: GPL-2.0 */
/* The command "dstrace info", for the table in main.c. */
#ifndef INFO_H
#define INFO_H

#include "common/cli.h"

extern const struct command info_command;

#endif
