// SPDX-License-Identifier: GPL-2.0
/* Which PEBS records the module takes, and what it knows of each CPU's PEBS. */
#include "kselftest_harness.h"

#include "core/generation.h"
#include "pebs/records.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

#define KERNEL 0xffffffff81000000
#define OURS   (1 << 2)
#define OTHERS (1 << 1)

#define AT(record, offset) ((record)[(offset) / 8])

/* Byte offsets from Intel's manual; 0 where a format has no such field. */
static const struct format {
	size_t size, ip, counters, address, eventing_ip;
} formats[] = {
	{ 144, 0x08, 0, 0, 0 },		 { 176, 0x08, 0x90, 0x98, 0 },
	{ 192, 0x08, 0x90, 0x98, 0xb0 }, { 200, 0x08, 0x90, 0x98, 0xb0 },
	{ 208, 0x48, 0x10, 0x20, 0x08 }, { 208, 0x48, 0x10, 0x20, 0x08 },
};

static u64 record[64], copy[64];

static struct pebs_taker make_record(unsigned int format, u64 counters)
{
	for (size_t i = 0; i < ARRAY_SIZE(record); i++)
		record[i] = 0x1000 + i;
	memset(copy, 0, sizeof(copy));
	if (format >= 4)
		record[0] = 208ULL << 48 | 3;
	if (formats[format].counters)
		AT(record, formats[format].counters) = counters;
	return (struct pebs_taker){ format, formats[format].size, 2, OTHERS, true };
}

static enum pebs_verdict verdict_on(unsigned int format, u64 counters, u64 other_counters)
{
	struct pebs_taker taker = make_record(format, counters);

	taker.other_counters = other_counters;
	return pebs_take(&taker, record, copy);
}

TEST(a_summary_has_the_best_ip_and_the_memory_fields)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(formats); i++) {
		const struct format *format = &formats[i];
		struct pebs_taker taker = make_record(i, OURS);
		struct pebs_summary summary = pebs_summarize(&taker, record);

		EXPECT_EQ(AT(record, format->eventing_ip ?: format->ip), summary.ip);
		EXPECT_EQ(i ? AT(record, format->address) : 0, summary.address);
		EXPECT_EQ(i ? AT(record, i < 4 ? 0xa8 : 0x30) : 0, summary.latency);
	}
}

TEST(our_records_are_copied_whole)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		struct pebs_taker taker = make_record(i, OURS);

		EXPECT_EQ(formats[i].size, pebs_size_at(&taker, record, formats[i].size));
		EXPECT_EQ(0, pebs_size_at(&taker, record, formats[i].size - 8));
		EXPECT_EQ(PEBS_TAKEN, pebs_take(&taker, record, copy));
		EXPECT_EQ(0, memcmp(record, copy, formats[i].size));
		EXPECT_EQ(0, AT(copy, formats[i].size));
	}
}

TEST(other_counters_records_are_not)
{
	for (size_t i = 1; i < ARRAY_SIZE(formats); i++) {
		EXPECT_EQ(PEBS_SKIPPED, verdict_on(i, OTHERS, OTHERS));
		EXPECT_EQ(i < 3 ? PEBS_LOST : PEBS_TAKEN, verdict_on(i, OURS | OTHERS, OTHERS));
		EXPECT_EQ(i < 3 ? PEBS_LOST : PEBS_SKIPPED, verdict_on(i, 0, OTHERS));
		EXPECT_EQ(i < 3 ? PEBS_TAKEN : PEBS_SKIPPED, verdict_on(i, 0, 0));
	}
}

TEST(a_user_trace_gets_nothing_of_the_kernel)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		const size_t ips[] = { formats[i].ip, formats[i].eventing_ip ?: formats[i].ip };
		struct pebs_taker taker;

		for (size_t j = 0; j < ARRAY_SIZE(ips); j++) {
			taker = make_record(i, OURS);
			AT(record, ips[j]) = KERNEL;
			EXPECT_EQ(PEBS_SKIPPED, pebs_take(&taker, record, copy));
			EXPECT_EQ(0, copy[1]);
			taker.user_only = false;
			EXPECT_EQ(PEBS_TAKEN, pebs_take(&taker, record, copy));
		}
		if (!formats[i].address)
			continue;
		taker = make_record(i, OURS);
		AT(record, formats[i].address) = KERNEL;
		EXPECT_EQ(PEBS_TAKEN, pebs_take(&taker, record, copy));
		EXPECT_EQ(0, AT(copy, formats[i].address));
	}
}

TEST(a_doubtful_record_in_the_kernel_is_no_loss_to_a_user_trace)
{
	for (size_t i = 1; i < 3; i++) {
		struct pebs_taker taker = make_record(i, OURS | OTHERS);

		AT(record, formats[i].ip) = KERNEL;
		EXPECT_EQ(PEBS_SKIPPED, pebs_take(&taker, record, copy));
		taker.user_only = false;
		EXPECT_EQ(PEBS_LOST, pebs_take(&taker, record, copy));
	}
}

TEST(adaptive_records_have_exactly_our_groups)
{
	struct pebs_taker taker = make_record(4, OURS);

	record[0] = 464ULL << 48 | 7;
	EXPECT_EQ(464, pebs_size_at(&taker, record, sizeof(record)));
	EXPECT_EQ(PEBS_TAKEN, pebs_take(&taker, record, copy));
	EXPECT_EQ(208ULL << 48 | 3, copy[0]);
	EXPECT_EQ(0, AT(copy, 208));

	record[0] = 64ULL << 48 | 1;
	EXPECT_EQ(PEBS_LOST, pebs_take(&taker, record, copy));
	record[0] = 0;
	EXPECT_EQ(0, pebs_size_at(&taker, record, sizeof(record)));
}

static struct dstrace_abilities identify(unsigned int model, u64 capabilities, u64 misc_enable)
{
	struct dstrace_cpu_id id = {
		.intel = true,
		.leaf_1_eax = (model >> 4) << 16 | 0x600 | (model & 15) << 4,
		.leaf_1_ecx = 1 << 2,
		.leaf_1_edx = 1 << 21,
		.leaf_a_eax = 0x403,
		.misc_enable = misc_enable,
		.perf_capabilities = capabilities,
	};
	struct dstrace_abilities cpu;

	dstrace_identify(&id, &cpu);
	return cpu;
}

#define BASELINE (1 << 14)

TEST(the_format_comes_from_the_capabilities)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		struct dstrace_abilities cpu = identify(0x3c, BASELINE | i << 8 | (i & 1) << 6, 0);

		EXPECT_EQ(NULL, cpu.no_pebs);
		EXPECT_EQ(i, cpu.pebs_format);
		EXPECT_EQ(formats[i].size, cpu.pebs_record_size);
		EXPECT_EQ(i & 1, cpu.pebs_is_trap);
	}
	EXPECT_NE(NULL, strstr(identify(0x3c, 7 << 8, 0).no_pebs ?: "", "newer"));
	EXPECT_NE(NULL, strstr(identify(0x3c, 0, 1 << 12).no_pebs ?: "", "firmware"));
	EXPECT_EQ(NULL, identify(0x3c, 0, 1 << 11).no_pebs);
}

/* The codes are those of perf's constraint tables. */
TEST(each_generation_has_its_events)
{
	static const struct {
		u8 model;
		struct dstrace_pebs_events events;
	} rows[] = {
		{ 0x17, { { 0x00c0, 0, 0, 0 }, false, false } },
		{ 0x1a, { { 0x00c0, 0x04c4, 0x100b, 0 }, true, false } },
		{ 0x2a, { { 0x01c0, 0x04c4, 0x01cd, 0x02cd }, true, false } },
		{ 0x3c, { { 0x01c0, 0x04c4, 0x01cd, 0x82d0 }, true, false } },
		{ 0x5e, { { 0x01c0, 0x04c4, 0x01cd, 0x82d0 }, true, false } },
		{ 0x7e, { { 0x00c0, 0x00c4, 0x01cd, 0x82d0 }, true, true } },
		{ 0x8f, { { 0x00c0, 0x00c4, 0x81d0, 0x82d0 }, false, true } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		const struct dstrace_generation *row = identify(rows[i].model, 0, 0).generation;
		const struct dstrace_pebs_events *wanted = &rows[i].events;

		for (size_t j = 0; j < DSTRACE_NR_EVENTS; j++) {
			EXPECT_EQ(wanted->codes[j], row->pebs_events->codes[j]);
			EXPECT_EQ(!!wanted->codes[j],
				  dstrace_event_is_precise(row, wanted->codes[j]));
		}
		EXPECT_EQ(wanted->loads_have_latency, row->pebs_events->loads_have_latency);
		EXPECT_EQ(wanted->all_are_precise, dstrace_event_is_precise(row, 0x003c));
	}
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

TEST_HARNESS_MAIN
