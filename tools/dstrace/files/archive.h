/* SPDX-License-Identifier: GPL-2.0 */
/* dstrace archive. */
#ifndef ARCHIVE_H
#define ARCHIVE_H

#include "common/cli.h"

extern const struct command archive_command;

#endif
