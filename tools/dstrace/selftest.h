/* SPDX-License-Identifier: GPL-2.0 */
/* The command "dstrace selftest", for the table in main.c. */
#ifndef SELFTEST_H
#define SELFTEST_H

#include "common/cli.h"

extern const struct command selftest_command;

#endif
