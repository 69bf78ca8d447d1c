// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <asm/perf_regs.h>

#include "perf_read/samples.h"

/* struct perf_branch_entry, whose fields older headers lack. */
struct stack_entry {
	uint64_t from;
	uint64_t to;
	uint64_t mispredicted : 1, predicted : 1, in_transaction : 1, abort : 1, cycles : 16;
	uint64_t type : 4, speculation : 2, new_type : 4, rest : 34;
};

_Static_assert(sizeof(struct stack_entry) == 24, "as in the file");

#define TYPE_IS_NEW    15
#define FIRST_NEW_TYPE 16
#define WRONG_PATH     1

/* Each of these asks for one type of branch. */
#define SOME_BRANCHES                                                                          \
	(PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_ANY_RETURN |                         \
	 PERF_SAMPLE_BRANCH_IND_CALL | PERF_SAMPLE_BRANCH_ABORT_TX | PERF_SAMPLE_BRANCH_COND | \
	 PERF_SAMPLE_BRANCH_IND_JUMP | PERF_SAMPLE_BRANCH_CALL)

/* The fields of a fixed size that come first, in their order. */
enum {
	IDENTIFIER,
	IP,
	TID,
	TIME,
	ADDR,
	ID,
	STREAM_ID,
	CPU,
	PERIOD,
	LEADING_FIELDS
};

static const uint64_t leading_bits[LEADING_FIELDS] = {
	PERF_SAMPLE_IDENTIFIER, PERF_SAMPLE_IP,	  PERF_SAMPLE_TID,
	PERF_SAMPLE_TIME,	PERF_SAMPLE_ADDR, PERF_SAMPLE_ID,
	PERF_SAMPLE_STREAM_ID,	PERF_SAMPLE_CPU,  PERF_SAMPLE_PERIOD,
};

/* Leaves @value alone unless the field is @present. */
static bool take(struct record *record, bool present, uint64_t *value)
{
	return !present || record_take(record, value, sizeof(*value));
}

/* Every event has its id in the same place, or there is only one. */
static const struct sampled_event *find_event(const struct dstrace_trace *trace,
					      struct record record)
{
	uint64_t fields = trace->sampled_events.at[0]->attr.sample_type, id = 0;
	size_t place = fields & PERF_SAMPLE_IDENTIFIER ? IDENTIFIER : ID;

	for (size_t i = 0; i <= place && (fields & leading_bits[place]); i++)
		take(&record, fields & leading_bits[i], &id);
	return table_get(&trace->sampled, id) ?: trace->sampled_events.at[0];
}

static bool skip_counters(struct record *record, uint64_t format)
{
	uint64_t times = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	size_t each = 1 + __builtin_popcountll(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));
	uint64_t count = 1;

	return take(record, format & PERF_FORMAT_GROUP, &count) &&
	       record_skip(record, __builtin_popcountll(format & times), sizeof(uint64_t)) &&
	       record_skip(record, count, each * sizeof(uint64_t));
}

static bool skip_lists(struct record *record, const struct perf_event_attr *attr)
{
	uint64_t fields = attr->sample_type, frames = 0;
	uint32_t raw = 0;

	return (!(fields & PERF_SAMPLE_READ) || skip_counters(record, attr->read_format)) &&
	       take(record, fields & PERF_SAMPLE_CALLCHAIN, &frames) &&
	       record_skip(record, frames, sizeof(uint64_t)) &&
	       (!(fields & PERF_SAMPLE_RAW) || record_take(record, &raw, sizeof(raw))) &&
	       record_skip(record, raw, 1);
}

static bool take_branch_stack(struct record *record, struct full_sample *full)
{
	const struct sampled_event *event = full->event;
	bool indexed = event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX;
	uint64_t count, index;

	if (!(event->attr.sample_type & PERF_SAMPLE_BRANCH_STACK))
		return true;
	/* Where the driver gave it no stack, the kernel writes a count of 0 and no index. */
	if (!take(record, true, &count) ||
	    !take(record, indexed && (count || record->left), &index))
		return false;
	full->stack = record->body;
	full->stack_count = count;
	return record_skip(record, count,
			   sizeof(struct stack_entry) + event->branch_counters * sizeof(uint64_t));
}

static bool take_registers(struct record *record, bool present, uint64_t mask,
			   struct dstrace_sample *sample)
{
	uint64_t abi = PERF_SAMPLE_REGS_ABI_NONE, value;

	if (!take(record, present, &abi))
		return false;
	for (; abi != PERF_SAMPLE_REGS_ABI_NONE && mask; mask &= mask - 1) {
		unsigned int bit = __builtin_ctzll(mask);
		unsigned int ours =
			bit <= PERF_REG_X86_FLAGS ? bit : bit - PERF_REG_X86_R8 + DSTRACE_REG_R8;

		if (!take(record, true, &value))
			return false;
		if (SAMPLE_REGISTERS >> bit & 1) {
			sample->registers[ours] = value;
			sample->register_mask |= 1U << ours;
		}
	}
	return true;
}

static bool skip_stack(struct record *record, bool present)
{
	uint64_t size = 0, used;

	return take(record, present, &size) && record_skip(record, size, 1) &&
	       take(record, size, &used);
}

/* The registers at the interrupt, which come last, outrank the user's. */
static bool take_rest(struct record *record, struct full_sample *full)
{
	const struct perf_event_attr *attr = &full->event->attr;
	struct dstrace_sample *sample = &full->sample;
	uint64_t fields = attr->sample_type, transaction;

	return skip_lists(record, attr) && take_branch_stack(record, full) &&
	       take_registers(record, fields & PERF_SAMPLE_REGS_USER, attr->sample_regs_user,
			      sample) &&
	       skip_stack(record, fields & PERF_SAMPLE_STACK_USER) &&
	       take(record, fields & PERF_SAMPLE_WEIGHT_TYPE, &sample->latency) &&
	       take(record, fields & PERF_SAMPLE_DATA_SRC, &sample->data_source) &&
	       take(record, fields & PERF_SAMPLE_TRANSACTION, &transaction) &&
	       take_registers(record, fields & PERF_SAMPLE_REGS_INTR, attr->sample_regs_intr,
			      sample);
}

bool sample_take(const struct dstrace_trace *trace, struct record *record, struct full_sample *full)
{
	const struct sampled_event *event = find_event(trace, *record);
	uint64_t values[LEADING_FIELDS] = { [TID] = UINT64_MAX, [CPU] = UINT64_MAX };
	struct dstrace_sample *sample = &full->sample;

	for (size_t i = 0; i < LEADING_FIELDS; i++) {
		if (!take(record, event->attr.sample_type & leading_bits[i], &values[i]))
			return false;
	}
	*full = (struct full_sample){
		.sample = { .ip = values[IP], .address = values[ADDR], .time = values[TIME] },
		.event = event,
		.pid = (int32_t)values[TID],
		.tid = (int32_t)(values[TID] >> 32),
		.cpu = (int32_t)values[CPU],
	};
	if (!take_rest(record, full))
		return false;
	if (event->attr.sample_type & PERF_SAMPLE_WEIGHT_STRUCT)
		sample->latency = (uint32_t)sample->latency;
	if (sample->data_source & PERF_MEM_S(OP, NA))
		sample->data_source = 0;
	sample->flags = (record->misc & PERF_RECORD_MISC_EXACT_IP ? DSTRACE_SAMPLE_EXACT : 0) |
			(sample->address ? DSTRACE_SAMPLE_HAS_ADDRESS : 0) |
			(sample->latency ? DSTRACE_SAMPLE_HAS_LATENCY : 0) |
			(sample->time && trace->info.timed ? DSTRACE_SAMPLE_TIMED : 0);
	return true;
}

/* The stacks that perf inject makes from a trace have every branch, and ask for no type. */
unsigned int sample_stack_kind(const struct sampled_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	uint64_t wanted = attr->branch_sample_type;

	if (!(attr->sample_type & PERF_SAMPLE_BRANCH_STACK) ||
	    (attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY))
		return 0;
	if (wanted & PERF_SAMPLE_BRANCH_CALL_STACK)
		return DSTRACE_BRANCH_STACK_CALLS;
	if ((wanted & SOME_BRANCHES) && !(wanted & PERF_SAMPLE_BRANCH_ANY))
		return DSTRACE_BRANCH_STACK_SOME;
	return DSTRACE_BRANCH_STACK_ALL;
}

static uint64_t flags_of(const struct stack_entry *entry)
{
	uint64_t type = entry->type == TYPE_IS_NEW ? FIRST_NEW_TYPE + entry->new_type : entry->type;

	/* The kernel calls an empty entry predicted. */
	if (!entry->from && !entry->to)
		return DSTRACE_BRANCH_EMPTY;
	return (entry->mispredicted ? DSTRACE_BRANCH_MISPREDICTED : 0) |
	       (entry->predicted && !entry->mispredicted ? DSTRACE_BRANCH_PREDICTED : 0) |
	       (entry->in_transaction ? DSTRACE_BRANCH_IN_TRANSACTION : 0) |
	       (entry->abort ? DSTRACE_BRANCH_ABORT : 0) |
	       (entry->speculation == WRONG_PATH ? DSTRACE_BRANCH_WRONG_PATH : 0) |
	       type << DSTRACE_BRANCH_TYPE_SHIFT |
	       (uint64_t)entry->cycles << DSTRACE_BRANCH_CYCLES_SHIFT;
}

void sample_read_stack(const struct full_sample *full, struct dstrace_branch *branches)
{
	struct stack_entry entry;

	for (size_t i = full->stack_count; i--;) {
		memcpy(&entry, full->stack + i * sizeof(entry), sizeof(entry));
		*branches++ = (struct dstrace_branch){ entry.from, entry.to,
						       DSTRACE_BRANCH_SAMPLED | flags_of(&entry) };
	}
}

/*
 * Where sched_switch has the two threads, by the size of its data: under a 32-bit kernel, under a
 * 64-bit one, and under one whose tracepoints also record lazy preemption.
 */
static const struct {
	uint32_t size, previous, next;
} switch_layouts[] = { { 60, 24, 52 }, { 68, 24, 56 }, { 76, 28, 64 } };

bool sample_take_switch(const struct dstrace_trace *trace, struct record *record,
			struct sched_switch *sample)
{
	const uint64_t needed =
		PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_RAW;
	uint64_t values[LEADING_FIELDS] = { 0 }, frames = 0;
	const uint64_t *fields;
	pid_t previous;
	uint32_t size;

	/* With more than one event, perf gives each sample an identifier. */
	if (!take(record, true, &values[IDENTIFIER]))
		return false;
	fields = table_get(&trace->event_fields, values[IDENTIFIER]);
	if (!fields || (*fields & (needed | PERF_SAMPLE_READ)) != needed)
		return false;
	for (size_t i = IDENTIFIER + 1; i < LEADING_FIELDS; i++)
		take(record, *fields & leading_bits[i], &values[i]);
	if (!take(record, *fields & PERF_SAMPLE_CALLCHAIN, &frames) ||
	    !record_skip(record, frames, sizeof(uint64_t)) ||
	    !record_take(record, &size, sizeof(size)) || size > record->left)
		return false;
	*sample = (struct sched_switch){ values[TIME], (int32_t)values[CPU], (int32_t)values[TID],
					 (int32_t)(values[TID] >> 32), -1 };
	for (size_t i = 0; i < ARRAY_SIZE(switch_layouts); i++) {
		if (switch_layouts[i].size != size)
			continue;
		memcpy(&previous, record->body + switch_layouts[i].previous, sizeof(previous));
		memcpy(&sample->next_tid, record->body + switch_layouts[i].next, sizeof(pid_t));
		/* A thread that has exited has lost the id in the sample. */
		return previous == sample->tid || sample->tid == -1;
	}
	return false;
}
