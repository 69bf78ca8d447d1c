/* SPDX-License-Identifier: GPL-2.0 */
/* The command "dstrace export", for the table in main.c. */
#ifndef EXPORT_H
#define EXPORT_H

#include "common/cli.h"

extern const struct command export_command;

#endif
