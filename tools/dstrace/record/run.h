/* SPDX-License-Identifier: GPL-2.0 */
/* The command "dstrace run". */
#ifndef RUN_H
#define RUN_H

#include "common/cli.h"

extern const struct command run_command;

#endif
