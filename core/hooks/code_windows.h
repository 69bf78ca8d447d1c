/* SPDX-License-Identifier: GPL-2.0 */
/* Opening and closing the windows in which a process's code may be changing. */
#ifndef DSTRACE_HOOKS_CODE_WINDOWS_H
#define DSTRACE_HOOKS_CODE_WINDOWS_H

#include "core/hooks/code_watch.h"

void dstrace_windows_init(struct dstrace_watch *watch);
void dstrace_windows_destroy(struct dstrace_watch *watch);

void dstrace_open_window(struct dstrace_watch *watch, const struct dstrace_change *change);
void dstrace_scan_process(struct dstrace_watch *watch);

#endif /* DSTRACE_HOOKS_CODE_WINDOWS_H */
