// SPDX-License-Identifier: GPL-2.0
/* The table of event codes for each CPU generation. */
#include "events.h"

#include "pebs.h"

#define ANY	   0xff
#define FIRST_FOUR 0x0f

#define FOUR_WITH_LATENCY (FIRST_FOUR | (u64)FIRST_FOUR * PEBS_LOAD_LATENCY(0))
#define FOUR_FIXED	  ((u64)FIRST_FOUR << 32)

const struct event_set pentium_m_events = {
	.codes =
		(const struct event_code[]){
			{ 0x0079, EVENT_INSTRUCTION, ANY, 0 },
			{ 0x00c0, EVENT_INSTRUCTION, ANY, 0 },
			{ 0x00c4, EVENT_BRANCH, ANY, 0 },
			{ 0 },
		},
};

const struct event_set core2_events = {
	.codes =
		(const struct event_code[]){
			{ 0x003c, EVENT_INSTRUCTION, ANY, 0 },
			{ 0x013c, EVENT_INSTRUCTION, ANY, 0 },
			{ 0x00c0, EVENT_INSTRUCTION, ANY, BIT(0) },
			{ 0x00c4, EVENT_BRANCH, ANY, 0 },
			{ 0 },
		},
	.pebs_enable_bits = BIT(0),
};

const struct event_set nehalem_events = {
	.codes =
		(const struct event_code[]){
			{ 0x003c, EVENT_INSTRUCTION, ANY, 0 },
			{ 0x013c, EVENT_INSTRUCTION, ANY, 0 },
			{ 0x00c0, EVENT_INSTRUCTION, ANY, FIRST_FOUR },
			{ 0x01c0, EVENT_INSTRUCTION, ANY, FIRST_FOUR },
			{ 0x00c4, EVENT_BRANCH, ANY, FIRST_FOUR },
			{ 0x04c4, EVENT_BRANCH, ANY, FIRST_FOUR },
			{ 0x010b, EVENT_LOAD, ANY, FIRST_FOUR },
			{ 0x020b, EVENT_STORE, ANY, FIRST_FOUR },
			{ 0x100b, EVENT_SLOW_LOAD, FIRST_FOUR, FIRST_FOUR },
			{ 0 },
		},
	.pebs_enable_bits = FOUR_WITH_LATENCY,
};

/* perf samples cycles as retired micro-operations, 0x01c2. */
#define SANDY_BRIDGE_TO_SKYLAKE                                                       \
	{ 0x003c, EVENT_INSTRUCTION, ANY, 0 }, { 0x013c, EVENT_INSTRUCTION, ANY, 0 }, \
		{ 0x00c0, EVENT_INSTRUCTION, ANY, FIRST_FOUR },                       \
		{ 0x01c0, EVENT_INSTRUCTION, BIT(1), BIT(1) },                        \
		{ 0x01c2, EVENT_INSTRUCTION, ANY, FIRST_FOUR },                       \
		{ 0x00c4, EVENT_BRANCH, ANY, FIRST_FOUR },                            \
		{ 0x04c4, EVENT_BRANCH, ANY, FIRST_FOUR },                            \
		{ 0x81d0, EVENT_LOAD, FIRST_FOUR, FIRST_FOUR },                       \
	{                                                                             \
		0x82d0, EVENT_STORE, FIRST_FOUR, FIRST_FOUR                           \
	}

const struct event_set sandybridge_events = {
	.codes =
		(const struct event_code[]){
			SANDY_BRIDGE_TO_SKYLAKE,
			{ 0x01cd, EVENT_SLOW_LOAD, BIT(3), BIT(3) },
			{ 0x02cd, EVENT_PRECISE_STORE, BIT(3), BIT(3) },
			{ 0 },
		},
	.pebs_enable_bits = FOUR_WITH_LATENCY | PEBS_PRECISE_STORE,
	.flags_tlb_and_lock = true,
};

const struct event_set haswell_events = {
	.codes =
		(const struct event_code[]){
			SANDY_BRIDGE_TO_SKYLAKE,
			{ 0x01cd, EVENT_SLOW_LOAD, FIRST_FOUR, FIRST_FOUR },
			{ 0 },
		},
	.pebs_enable_bits = FOUR_WITH_LATENCY,
	.flags_tlb_and_lock = true,
};

const struct event_set icelake_events = {
	.codes =
		(const struct event_code[]){
			{ 0x003c, EVENT_INSTRUCTION, ANY, ANY },
			{ 0x013c, EVENT_INSTRUCTION, ANY, ANY },
			{ 0x00c0, EVENT_INSTRUCTION, ANY, ANY },
			{ 0x00c4, EVENT_BRANCH, ANY, ANY },
			{ 0x81d0, EVENT_LOAD, FIRST_FOUR, FIRST_FOUR },
			{ 0x82d0, EVENT_STORE, FIRST_FOUR, FIRST_FOUR },
			{ 0x01cd, EVENT_SLOW_LOAD, ANY, ANY },
			{ 0 },
		},
	.pebs_enable_bits = ANY | FOUR_FIXED,
	.flags_tlb_and_lock = true,
};

const struct event_code *event_find(const struct event_set *set, u16 code)
{
	for (const struct event_code *entry = set->codes; entry->code; entry++)
		if (entry->code == code)
			return entry;
	return NULL;
}
