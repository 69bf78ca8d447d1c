// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <linux/perf_event.h>
#include <string.h>

#include "decode/pebs.h"
#include "pebs/layout.h"

#define FIRST_TSC_FORMAT 3
#define NEHALEM_LATENCY	 0x100b
#define SOURCE_STORE_HIT (1 << 0)
#define SOURCE_LEVEL	 0xf
#define SOURCE_TLB_MISS	 (1 << 4)
#define SOURCE_LOCKED	 (1 << 5)

_Static_assert((int)PEBS_REG_IP == DSTRACE_REG_IP && (int)PEBS_REG_R8 == DSTRACE_REG_R8,
	       "a layout lists the registers in the order of enum dstrace_register");

#define HIT(level, number) \
	(PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, level) | PERF_MEM_S(LVLNUM, number))
#define SNOOP(result)	PERF_MEM_S(SNOOP, result)
#define REMOTE		PERF_MEM_S(REMOTE, REMOTE)
#define FAR_HIT(number) (PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVLNUM, number))

/* Where a load was served, as Sandy Bridge to Broadwell number the places. */
static const uint64_t load_sources[SOURCE_LEVEL + 1] = {
	PERF_MEM_S(LVL, MISS) | PERF_MEM_S(LVL, L3) | PERF_MEM_S(LVLNUM, L3) | SNOOP(NA),
	HIT(L1, L1) | SNOOP(NONE),
	HIT(LFB, LFB) | SNOOP(NONE),
	HIT(L2, L2) | SNOOP(NONE),
	HIT(L3, L3) | SNOOP(NONE),
	HIT(L3, L3) | SNOOP(MISS),
	HIT(L3, L3) | SNOOP(HIT),
	HIT(L3, L3) | SNOOP(HITM),
	HIT(REM_CCE1, L3) | REMOTE | SNOOP(HIT),
	HIT(REM_CCE1, L3) | REMOTE | SNOOP(HITM),
	HIT(LOC_RAM, RAM) | SNOOP(HIT),
	HIT(REM_RAM1, RAM) | REMOTE | SNOOP(HIT),
	HIT(LOC_RAM, RAM) | SNOOP(MISS),
	HIT(REM_RAM1, RAM) | REMOTE | SNOOP(MISS),
	HIT(IO, NA) | SNOOP(NONE),
	HIT(UNC, NA) | SNOOP(NONE),
};

/* Where other generations differ. */
static const uint64_t nehalem_sources[SOURCE_LEVEL + 1] = {
	[0x5] = HIT(L3, L3) | SNOOP(HIT),
	[0x6] = HIT(L3, L3) | SNOOP(HITM),
};

static const uint64_t skylake_sources[SOURCE_LEVEL + 1] = {
	[0x8] = FAR_HIT(L4) | SNOOP(HIT),
	[0x9] = FAR_HIT(L4) | REMOTE | SNOOP(HIT),
	[0xb] = FAR_HIT(RAM) | REMOTE | SNOOP(NONE),
	[0xc] = FAR_HIT(ANY_CACHE) | REMOTE | PERF_MEM_S(SNOOPX, FWD),
	[0xd] = FAR_HIT(ANY_CACHE) | REMOTE | SNOOP(HITM),
};

size_t pebs_record_size(const struct dstrace_pebs_setup *setup)
{
	if (setup->format == PEBS_FORMAT_DECODED)
		return sizeof(struct dstrace_sample);
	return setup->format < PEBS_NR_FORMATS ? pebs_layout_of(setup->format)->size : 0;
}

bool pebs_has_time(const struct dstrace_pebs_setup *setup)
{
	return setup->format == PEBS_FORMAT_DECODED ||
	       (setup->format >= FIRST_TSC_FORMAT && setup->tsc_khz);
}

static uint64_t tlb_and_lock(uint64_t source)
{
	return (source & SOURCE_TLB_MISS ? PERF_MEM_S(TLB, MISS)
					 : PERF_MEM_S(TLB, HIT) | PERF_MEM_S(TLB, L1)) |
	       PERF_MEM_S(TLB, L2) | (source & SOURCE_LOCKED ? PERF_MEM_S(LOCK, LOCKED) : 0);
}

static uint64_t load_source(const struct dstrace_pebs_setup *setup, uint64_t source)
{
	unsigned int level = source & SOURCE_LEVEL;
	uint64_t remapped = setup->format >= FIRST_TSC_FORMAT ? skylake_sources[level] : 0;

	if (setup->event == NEHALEM_LATENCY)
		return (nehalem_sources[level] ?: load_sources[level]) | PERF_MEM_S(TLB, NA) |
		       PERF_MEM_S(LOCK, NA);
	return (remapped ?: load_sources[level]) | tlb_and_lock(source);
}

/* Only Sandy Bridge's precise store says more than whether it hit. */
static uint64_t store_source(const struct dstrace_pebs_setup *setup, uint64_t source)
{
	return PERF_MEM_S(LVL, L1) | SNOOP(NA) |
	       (source & SOURCE_STORE_HIT ? PERF_MEM_S(LVL, HIT) : PERF_MEM_S(LVL, MISS)) |
	       (setup->format == 1 ? tlb_and_lock(source)
				   : PERF_MEM_S(TLB, NA) | PERF_MEM_S(LOCK, NA));
}

static void decode_access(const struct dstrace_pebs_setup *setup, const struct pebs_layout *layout,
			  const uint64_t *fields, struct dstrace_sample *sample)
{
	sample->address = fields[layout->address];
	if (sample->address)
		sample->flags |= DSTRACE_SAMPLE_HAS_ADDRESS;
	if (setup->access == DSTRACE_ACCESS_TIMED_LOAD) {
		sample->data_source =
			PERF_MEM_S(OP, LOAD) | load_source(setup, fields[layout->data_source]);
		sample->latency = fields[layout->latency];
		sample->flags |= DSTRACE_SAMPLE_HAS_LATENCY;
	} else if (setup->access == DSTRACE_ACCESS_STORE) {
		sample->data_source =
			PERF_MEM_S(OP, STORE) | store_source(setup, fields[layout->data_source]);
	}
}

static void decode_fields(const struct dstrace_pebs_setup *setup, const void *record,
			  struct dstrace_sample *sample)
{
	const struct pebs_layout *layout = pebs_layout_of(setup->format);
	uint64_t fields[PEBS_MAX_RECORD_SIZE / sizeof(uint64_t)];

	memcpy(fields, record, layout->size);
	*sample = (struct dstrace_sample){
		.ip = fields[layout->eventing_ip ?: layout->registers[DSTRACE_REG_IP]],
		.time = layout->tsc ? fields[layout->tsc] : 0,
		.flags = layout->eventing_ip || !setup->trap ? DSTRACE_SAMPLE_EXACT : 0,
		.register_mask = (1U << DSTRACE_REG_COUNT) - 1,
	};
	for (size_t i = 0; i < DSTRACE_REG_R8; i++)
		sample->registers[i] = fields[layout->registers[i]];
	memcpy(&sample->registers[DSTRACE_REG_R8], &fields[layout->registers[DSTRACE_REG_R8]],
	       (DSTRACE_REG_COUNT - DSTRACE_REG_R8) * sizeof(*fields));
	if (layout->address && setup->access != DSTRACE_ACCESS_NONE)
		decode_access(setup, layout, fields, sample);
}

/* perf fills in each field that it is asked for, whatever the event. */
static void keep_what_is_known(enum dstrace_access access, struct dstrace_sample *sample)
{
	if (access == DSTRACE_ACCESS_NONE)
		sample->address = 0;
	if (access == DSTRACE_ACCESS_NONE || access == DSTRACE_ACCESS_ADDRESS)
		sample->data_source = 0;
	if (access == DSTRACE_ACCESS_TIMED_LOAD)
		sample->flags |= DSTRACE_SAMPLE_HAS_LATENCY;
	else
		sample->latency = 0;
	if (sample->address)
		sample->flags |= DSTRACE_SAMPLE_HAS_ADDRESS;
}

void pebs_decode(const struct dstrace_pebs_setup *setup, const void *record,
		 struct dstrace_sample *sample)
{
	if (setup->format == PEBS_FORMAT_DECODED)
		keep_what_is_known(setup->access, memcpy(sample, record, sizeof(*sample)));
	else
		decode_fields(setup, record, sample);
}
