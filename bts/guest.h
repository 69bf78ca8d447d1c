/* SPDX-License-Identifier: GPL-2.0 */
/* Finding where a KVM guest has interrupted a trace of the kernel. */
#ifndef DSTRACE_BTS_GUEST_H
#define DSTRACE_BTS_GUEST_H

#include <linux/dstrace.h>

/* Under tracer_mutex. The hooks stay from the first call of the one to the call of the other. */
int bts_guest_attach(struct dstrace_refusal *why);
void bts_guest_detach(void);

const struct dstrace_bts_record *bts_guest_find(const struct dstrace_bts_record *first,
						const struct dstrace_bts_record *end);

#endif /* DSTRACE_BTS_GUEST_H */
