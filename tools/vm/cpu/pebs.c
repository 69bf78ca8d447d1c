// SPDX-License-Identifier: GPL-2.0
/* Builds a PEBS record in the model's format, stores it, and reloads the counters. */
#include "pebs.h"

#include "arch.h"
#include "config.h"
#include "debug-store.h"
#include "guest.h"
#include "vcpu.h"

#define DS_GENERAL_RESETS	 0x40
#define DS_FIXED_RESETS		 0x80
#define DS_FIXED_RESETS_FORMAT_5 0x140

#define FIRST_FORMAT_WITH_ADDRESSES    2 /* for all loads and stores */
#define FIRST_FORMAT_WITH_EXACT_STATUS 3
#define FIRST_ADAPTIVE_FORMAT	       4

#define GROUP_MEMORY	BIT(0)
#define GROUP_REGISTERS BIT(1)
#define GROUP_XMM	BIT(2)
#define GROUP_LBR	BIT(3)
#define LBR_COUNT_SHIFT 24
#define LBR_WORDS	3
#define SIZE_SHIFT	48

#define SOURCE_STORE_HIT_L1 BIT(0)
#define SOURCE_TLB_MISS	    BIT(4)
#define SOURCE_LOCKED	    BIT(5)

#define NR_REGISTERS 16
#define MAX_WORDS    (4 + 4 + 2 + 3 * NR_REGISTERS + 256 * LBR_WORDS)

struct record {
	size_t count;
	u64 words[MAX_WORDS];
};

unsigned int pebs_format(void)
{
	return config.capabilities >> CAPABILITY_PEBS_FORMAT_SHIFT & 0xf;
}

static void add(struct record *record, u64 word)
{
	record->words[record->count++] = word;
}

/* If an interrupt has come since, its frame has the flags and the stack pointer. */
static void add_registers(struct vcpu *cpu, struct record *record, bool in_encoding_order)
{
	const struct frame *frame = cpu->step.frame;

	add(record, frame ? frame->rflags : guest_rflags(cpu));
	add(record, cpu->step.next_ip);
	for (unsigned int i = 0; i < NR_REGISTERS; i++) {
		enum guest_register number = in_encoding_order ? guest_encoded_register(i) : i;

		add(record, frame && number == REG_RSP ? frame->rsp : guest_register(cpu, number));
	}
}

static u64 source_flags(const struct access *access)
{
	if (!config.model->events->flags_tlb_and_lock)
		return 0;
	return (access->missed_tlb ? SOURCE_TLB_MISS : 0) | (access->locked ? SOURCE_LOCKED : 0);
}

/* Address, source and latency. Only the load-latency event fills in all three. */
static void add_access(const struct vcpu *cpu, struct record *record, enum event event)
{
	static const u8 load_sources[] = {
		[LEVEL_L1] = 0x1,
		[LEVEL_L2] = 0x3,
		[LEVEL_L3] = 0x4,
		[LEVEL_MEMORY] = 0xa,
	};
	const struct access *load = &cpu->step.load, *store = &cpu->step.store;
	bool has_addresses = pebs_format() >= FIRST_FORMAT_WITH_ADDRESSES;
	u64 store_source = store->level == LEVEL_L1 ? SOURCE_STORE_HIT_L1 : 0;
	u64 address = 0, source = 0, latency = 0;

	if (event == EVENT_SLOW_LOAD) {
		address = load->address;
		source = load_sources[load->level] | source_flags(load);
		latency = load->latency;
	} else if (event == EVENT_PRECISE_STORE) {
		address = store->address;
		source = store_source | source_flags(store);
	} else if (event == EVENT_LOAD && has_addresses) {
		address = load->address;
	} else if (event == EVENT_STORE && has_addresses) {
		address = store->address;
		source = store_source;
	}
	add(record, address);
	add(record, source);
	add(record, latency);
}

/* A record's status field. Before format 3 it also names counters that have only overflowed. */
static u64 named_counters(const struct vcpu *cpu, u64 counters)
{
	return counters |
	       (pebs_format() < FIRST_FORMAT_WITH_EXACT_STATUS ? cpu->counters.status : 0);
}

static void build_fixed(struct vcpu *cpu, struct record *record, enum event event, u64 counters)
{
	static const u8 words_in_format[] = { 18, 22, 24, 25 };

	add_registers(cpu, record, false);
	add(record, named_counters(cpu, counters));
	add_access(cpu, record, event);
	add(record, cpu->step.address);
	add(record, 0); /* no transaction */
	add(record, guest_tsc());
	record->count = words_in_format[pebs_format()];
}

static void build_adaptive(struct vcpu *cpu, struct record *record, enum event event, u64 counters)
{
	u64 groups = counters & cpu->counters.adaptive ? cpu->pebs.data_config : 0;

	add(record, groups);
	add(record, cpu->step.address);
	add(record, counters);
	add(record, guest_tsc());
	if (groups & GROUP_MEMORY) {
		add_access(cpu, record, event);
		add(record, 0); /* no transaction */
	}
	if (groups & GROUP_REGISTERS)
		add_registers(cpu, record, true);
	for (unsigned int i = 0; groups & GROUP_XMM && i < NR_REGISTERS; i++) {
		guest_xmm(cpu, i, &record->words[record->count]);
		record->count += 2;
	}
	for (u64 i = 0; groups & GROUP_LBR && i < ((groups >> LBR_COUNT_SHIFT) + 1) * LBR_WORDS;
	     i++)
		add(record, 0);
	record->words[0] |= record->count * sizeof(u64) << SIZE_SHIFT;
}

/* An adaptive record has no fixed size, and Linux's threshold is then no multiple of it. */
static bool meets_threshold(const struct ds_buffer *buffer, u64 index)
{
	return pebs_format() < FIRST_ADAPTIVE_FORMAT ? index == buffer->threshold
						     : index >= buffer->threshold;
}

/* False if the buffer is full. */
static bool store_record(struct vcpu *cpu, enum event event, u64 counters)
{
	struct ds_buffer buffer;
	struct record record;
	size_t size;

	if (!ds_read_buffer(cpu, DS_PEBS, &buffer))
		return true;
	record.count = 0;
	if (pebs_format() < FIRST_ADAPTIVE_FORMAT)
		build_fixed(cpu, &record, event, counters);
	else
		build_adaptive(cpu, &record, event, counters);

	size = record.count * sizeof(u64);
	if (!ds_fits(&buffer, buffer.index, size)) {
		cpu->counters.status |= STATUS_DS_BUFFER;
		return false;
	}
	if (!ds_store(cpu, DS_PEBS, buffer.index, record.words, size, buffer.index + size))
		return true;
	vcpu_count(cpu, STAT_PEBS_RECORDS, 1);
	pmi_skid(cpu, PMI_PEBS, 1);
	if (!meets_threshold(&buffer, buffer.index + size))
		return true;
	cpu->counters.status |= STATUS_DS_BUFFER;
	if (config.has[FAULT_LATE_PEBS_PMI])
		pmi_request(cpu, PMI_PEBS);
	else
		pmi_raise(cpu);
	return true;
}

static void reload(struct vcpu *cpu, unsigned int counter)
{
	u64 fixed_resets = pebs_format() >= 5 ? DS_FIXED_RESETS_FORMAT_5 : DS_FIXED_RESETS;
	u64 value,
		offset = counter < FIRST_FIXED_COUNTER
				 ? DS_GENERAL_RESETS + counter * sizeof(value)
				 : fixed_resets + (counter - FIRST_FIXED_COUNTER) * sizeof(value);

	if (guest_read(cpu, "the DS area", cpu->ds_area + offset, &value, sizeof(value)))
		counter_set(cpu, counter, value);
}

void pebs_sample(struct vcpu *cpu, enum event event, u64 counters)
{
	bool in_user_mode = ring_of_code(cpu->step.address) == RING_USER &&
			    ring_of_code(cpu->step.next_ip) == RING_USER;
	bool reloads;

	for (u64 set = named_counters(cpu, counters) & ~counters; set; set &= set - 1)
		cpu->mistaken[__builtin_ctzll(set)] += in_user_mode;
	reloads = config.has[FAULT_DEAD] || store_record(cpu, event, counters);
	cpu->counters.status &= ~counters;
	for (u64 set = counters; set; set &= set - 1) {
		unsigned int counter = __builtin_ctzll(set);

		cpu->samples[counter]++;
		cpu->user_samples[counter] += in_user_mode;
		if (reloads)
			reload(cpu, counter);
		else
			counter_set(cpu, counter, 0);
	}
}
