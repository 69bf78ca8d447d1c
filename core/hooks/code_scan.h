/* SPDX-License-Identifier: GPL-2.0 */
/* Protecting the pages of a window, and sending the reader those that have changed. */
#ifndef DSTRACE_HOOKS_CODE_SCAN_H
#define DSTRACE_HOOKS_CODE_SCAN_H

#include "core/hooks/code_watch.h"

unsigned long dstrace_scan_window(struct dstrace_window *window);

#endif /* DSTRACE_HOOKS_CODE_SCAN_H */
