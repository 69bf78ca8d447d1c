/* SPDX-License-Identifier: GPL-2.0 */
/* dstrace cache. */
#ifndef CACHE_H
#define CACHE_H

#include "common/cli.h"

extern const struct command cache_command;

#endif
