// SPDX-License-Identifier: GPL-2.0
/* Telling our PEBS records from others', in every format. Pure, and tested on the host. */
#include <linux/kernel.h>
#include <linux/string.h>

#include "pebs/records.h"

/* The groups that dstrace asks for. They come first in a record, after the basic group. */
#define OUR_GROUPS	(PEBS_GROUP_MEMORY | PEBS_GROUP_REGISTERS)

static bool is_adaptive(const struct pebs_taker *taker)
{
	return taker->format >= PEBS_FIRST_ADAPTIVE_FORMAT;
}

/* 0 if no whole record is within @left bytes. */
size_t pebs_size_at(const struct pebs_taker *taker, const void *record, size_t left)
{
	size_t size = taker->record_size;

	if (left < PEBS_BASIC_GROUP_SIZE)
		return 0;
	if (is_adaptive(taker))
		size = *(const u64 *)record >> PEBS_ADAPTIVE_SIZE_SHIFT;
	return size >= PEBS_BASIC_GROUP_SIZE && size <= left && size % 8 == 0 ? size : 0;
}

static enum pebs_verdict whose(const struct pebs_taker *taker, u64 counters)
{
	u64 ours = BIT_ULL(taker->counter);

	/* Format 0 has one counter, and from 3 on a record names its own exactly. */
	if (taker->format == 0)
		return PEBS_TAKEN;
	if (taker->format >= 3)
		return counters & ours ? PEBS_TAKEN : PEBS_SKIPPED;

	/* In between it has every counter that had overflowed, or by an erratum none. */
	counters &= ours | taker->other_counters;
	if (counters == ours || !taker->other_counters)
		return PEBS_TAKEN;
	return counters && !(counters & ours) ? PEBS_SKIPPED : PEBS_LOST;
}

static bool is_kernel(const u64 *fields, unsigned int index)
{
	return index && (s64)fields[index] < 0;
}

/* @copy gets taker->record_size bytes, if the record is taken. */
enum pebs_verdict pebs_take(const struct pebs_taker *taker, const void *record, u64 *copy)
{
	const struct pebs_layout *layout = pebs_layout_of(taker->format);
	const u64 *fields = record;
	enum pebs_verdict verdict = whose(taker, fields[layout->counters]);

	if (verdict == PEBS_SKIPPED)
		return verdict;
	if (is_adaptive(taker) && ((fields[0] & OUR_GROUPS) != OUR_GROUPS ||
				   fields[0] >> PEBS_ADAPTIVE_SIZE_SHIFT < taker->record_size))
		return PEBS_LOST;
	/* One that skidded into the kernel has the kernel's registers too. */
	if (taker->user_only && (is_kernel(fields, layout->registers[PEBS_REG_IP]) ||
				 is_kernel(fields, layout->eventing_ip)))
		return PEBS_SKIPPED;
	if (verdict == PEBS_LOST)
		return verdict;

	memcpy(copy, fields, taker->record_size);
	/* Every counter gets the groups that any asked for: cut off the others'. */
	if (is_adaptive(taker))
		copy[0] = (u64)taker->record_size << PEBS_ADAPTIVE_SIZE_SHIFT |
			  (fields[0] & GENMASK_ULL(PEBS_ADAPTIVE_SIZE_SHIFT - 1, 32)) | OUR_GROUPS;
	if (taker->user_only && is_kernel(copy, layout->address))
		copy[layout->address] = 0;
	return PEBS_TAKEN;
}

/* Of a record that pebs_take() has copied. */
struct pebs_summary pebs_summarize(const struct pebs_taker *taker, const u64 *copy)
{
	const struct pebs_layout *layout = pebs_layout_of(taker->format);
	struct pebs_summary summary = {
		.ip = copy[layout->eventing_ip ?: layout->registers[PEBS_REG_IP]],
	};

	if (layout->address) {
		summary.address = copy[layout->address];
		summary.latency = copy[layout->latency];
	}
	return summary;
}
