/* SPDX-License-Identifier: GPL-2.0 */
#ifndef HIST_H
#define HIST_H

#include "common/cli.h"

extern const struct command hist_command;

#endif
