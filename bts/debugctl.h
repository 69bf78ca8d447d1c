/* SPDX-License-Identifier: GPL-2.0 */
/* Sharing IA32_DEBUGCTL between dstrace, perf and KVM. */
#ifndef DSTRACE_BTS_DEBUGCTL_H
#define DSTRACE_BTS_DEBUGCTL_H

#include <linux/percpu.h>

/* Who has a right to the BTS and LBR bits of this CPU's IA32_DEBUGCTL. */
struct bts_users {
	bool dstrace;
	bool perf;
	unsigned int lbr_events;
	bool lbr_filter_is_clear;
};

DECLARE_PER_CPU(struct bts_users, bts_users);

u64 bts_debugctl_bits(void);

/* Set this once bts_users is right on every CPU, and clear it before the buffers are unmapped. */
void bts_set_users_known(bool known);

/* With interrupts off. */
void bts_stop_stale(void);
int bts_prepare_debugctl(u64 *control);

#endif /* DSTRACE_BTS_DEBUGCTL_H */
