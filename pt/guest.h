/* SPDX-License-Identifier: GPL-2.0 */
/* Keeping the branches of KVM's guests out of a Processor Trace. */
#ifndef DSTRACE_PT_GUEST_H
#define DSTRACE_PT_GUEST_H

#include <linux/dstrace.h>

int pt_guest_hooks_get(struct dstrace_refusal *why);
void pt_guest_hooks_put(void);

#endif /* DSTRACE_PT_GUEST_H */
