/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MACHINE_H
#define MACHINE_H

#include "common/cli.h"

extern const struct command info_command;
extern const struct command selftest_command;

#endif
