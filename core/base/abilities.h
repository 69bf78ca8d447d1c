/* SPDX-License-Identifier: GPL-2.0 */
/* What this machine's CPU can do. */
#ifndef DSTRACE_BASE_ABILITIES_H
#define DSTRACE_BASE_ABILITIES_H

#include "core/generation.h"

/* Constant after dstrace_abilities_init(). */
extern struct dstrace_abilities dstrace_abilities;

void dstrace_abilities_init(void);

#endif /* DSTRACE_BASE_ABILITIES_H */
