/* SPDX-License-Identifier: GPL-2.0 */
/* Logging a traced task's exec, forks, new names, fatal signal and exit. */
#ifndef DSTRACE_HOOKS_SIDEBAND_H
#define DSTRACE_HOOKS_SIDEBAND_H

#include "core/base/probes.h"

extern const struct dstrace_hook_group dstrace_sideband_hooks;

#endif /* DSTRACE_HOOKS_SIDEBAND_H */
