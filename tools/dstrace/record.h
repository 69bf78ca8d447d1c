/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RECORD_H
#define RECORD_H

#include "cli.h"

extern const struct command run_command;
extern const struct command record_command;

#endif
