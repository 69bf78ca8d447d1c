/* SPDX-License-Identifier: GPL-2.0 */
/* What each generation's event codes count, and on which counters. */
#ifndef VM_EVENTS_H
#define VM_EVENTS_H

#include "types.h"

enum event {
	EVENT_INSTRUCTION, /* or a cycle */
	EVENT_BRANCH,

	/* The rest are counted only while QEMU runs one instruction at a time; see step.h. */
	EVENT_LOAD,
	EVENT_STORE,
	EVENT_SLOW_LOAD,
	EVENT_PRECISE_STORE,
	NR_EVENTS
};

struct event_code {
	u16 code; /* umask << 8 | event; zero ends a list */
	enum event event;
	u8 counters;	     /* the general counters that can count it */
	u8 precise_counters; /* those that can sample it with PEBS */
};

struct event_set {
	const struct event_code *codes;
	u64 pebs_enable_bits;
	bool flags_tlb_and_lock; /* a PEBS data source has the TLB-miss and locked bits */
};

extern const struct event_set pentium_m_events, core2_events, nehalem_events, sandybridge_events,
	haswell_events, icelake_events;

/* NULL if the code counts nothing. */
const struct event_code *event_find(const struct event_set *set, u16 code);

#endif
