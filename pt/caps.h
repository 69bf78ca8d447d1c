/* SPDX-License-Identifier: GPL-2.0 */
/* The abilities of this machine's Processor Trace. */
#ifndef DSTRACE_PT_CAPS_H
#define DSTRACE_PT_CAPS_H

#include "core/base/backend.h"

extern struct dstrace_pt_caps pt_caps;

const struct attribute_group *pt_caps_group(void);
void pt_read_caps(void);
void pt_get_info(struct dstrace_ioc_info *info);
bool pt_is_off_under_vmx(void);

#endif /* DSTRACE_PT_CAPS_H */
