/* SPDX-License-Identifier: GPL-2.0 */
/* The command "dstrace hist", for the table in main.c. */
#ifndef HIST_H
#define HIST_H

#include "common/cli.h"

extern const struct command hist_command;

#endif
