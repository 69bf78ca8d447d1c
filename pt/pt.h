/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_PT_PT_H
#define DSTRACE_PT_PT_H

#include "core/base/backend.h"

extern const struct dstrace_backend dstrace_pt_backend;

/* caps.c */
extern struct dstrace_pt_caps pt_caps;

const struct attribute_group *dstrace_pt_caps_group(void);
void pt_read_caps(void);
void pt_describe_unit(struct dstrace_ioc_info *info);
bool pt_is_off_under_vmx(void);

/* guest.c */
int pt_guest_hooks_get(struct dstrace_refusal *why);
void pt_guest_hooks_put(void);

#endif /* DSTRACE_PT_PT_H */
