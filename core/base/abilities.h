/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_BASE_ABILITIES_H
#define DSTRACE_BASE_ABILITIES_H

#include "core/generation.h"

/* What this machine can do. It does not change after dstrace_abilities_init(). */
extern struct dstrace_abilities dstrace_abilities;

void dstrace_abilities_init(void);

#endif /* DSTRACE_BASE_ABILITIES_H */
