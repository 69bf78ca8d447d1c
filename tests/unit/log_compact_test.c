// SPDX-License-Identifier: GPL-2.0
/* Compacting a flight recorder's logs changes nothing that its data is read with. */
#include "kselftest_harness.h"

#include "base/table.h"
#include "live/log_compact.h"
#include "live/saved_code.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

enum {
	LOGS = 3,
	PIDS = 2,
	PAGES = 4,
	EVENTS = 3000,
};

/* The code of a code_record is not looked at. Each event is known by its time. */
union event {
	struct dstrace_log_header header;
	struct dstrace_log_name name;
	struct {
		struct dstrace_log_header header;
		uint64_t start, length;
	} range;
};

struct state {
	uint64_t mappings[PIDS][PAGES];
	uint64_t names[PIDS][PAGES];
	uint64_t copies[PIDS][PAGES];
	uint64_t first_copies[PIDS][PAGES]; /* since data was last written */
};

static union event events[LOGS][EVENTS];
static struct kept_log logs[LOGS];

static uint64_t random_below(uint64_t limit)
{
	static uint64_t counter;

	return hash_number(++counter) % limit;
}

static void make_logs(uint64_t rarity)
{
	static const uint16_t types[] = { DSTRACE_LOG_MAP, DSTRACE_LOG_RENAME, LOG_CODE,
					  DSTRACE_LOG_SWITCH_IN };
	uint64_t positions[LOGS] = {};

	for (size_t i = 0; i < LOGS; i++)
		logs[i] = (struct kept_log){ .records = (char *)events[i] };
	for (uint64_t time = 1; time <= EVENTS; time++) {
		size_t i = random_below(LOGS);
		union event *event = &events[i][logs[i].size / sizeof(*event)];

		positions[i] += !random_below(rarity);
		event->header = (struct dstrace_log_header){
			.type = random_below(4 * rarity) ? types[random_below(ARRAY_SIZE(types))]
							 : DSTRACE_LOG_FORK,
			.size = sizeof(*event),
			.pid = random_below(PIDS),
			.time = time,
			.position = positions[i],
		};
		event->range.start = random_below(PAGES);
		event->range.length = 1 + random_below(PAGES - event->range.start);
		logs[i].size += sizeof(*event);
	}
	for (size_t i = 0; i < LOGS; i++)
		logs[i].oldest = random_below(positions[i] + 1);
}

static void apply(struct state *state, const union event *event)
{
	uint64_t time = event->header.time, start = event->range.start;
	pid_t pid = event->header.pid;

	for (size_t i = 0; event->header.type == DSTRACE_LOG_MAP && i < event->range.length; i++)
		state->mappings[pid][start + i] = time;
	if (event->header.type == DSTRACE_LOG_RENAME)
		state->names[pid][event->name.tid] = time;
	if (event->header.type == LOG_CODE) {
		state->copies[pid][start] = time;
		state->first_copies[pid][start] = state->first_copies[pid][start] ?: time;
	}
}

static uint64_t observe(uint64_t digest, const struct state *state, uint64_t time)
{
	for (size_t i = 0; i < sizeof(*state) / sizeof(uint64_t); i++)
		digest = hash_number(digest + ((const uint64_t *)state)[i]);
	return hash_number(digest + time);
}

/* A digest of the state at each piece of data, at each fork and at the end. */
static uint64_t replay(void)
{
	uint64_t positions[LOGS], digest = 0;
	struct state state = {};
	size_t next[LOGS] = {};

	for (size_t i = 0; i < LOGS; i++)
		positions[i] = logs[i].oldest;
	for (uint64_t time = 1; time <= EVENTS; time++) {
		for (size_t i = 0; i < LOGS; i++) {
			const union event *event = &events[i][next[i]];

			if (next[i] == logs[i].size / sizeof(*event) || event->header.time != time)
				continue;
			if (event->header.position > positions[i]) {
				positions[i] = event->header.position;
				digest = observe(digest, &state, time);
				memset(state.first_copies, 0, sizeof(state.first_copies));
			}
			if (event->header.type == DSTRACE_LOG_FORK)
				digest = observe(digest, &state, time);
			apply(&state, event);
			next[i]++;
		}
	}
	return observe(digest, &state, 0);
}

static size_t count_events(uint16_t type, uint64_t after)
{
	size_t count = 0;

	for (size_t i = 0; i < LOGS; i++) {
		for (size_t at = 0; at < logs[i].size / sizeof(union event); at++)
			count += events[i][at].header.type == type &&
				 events[i][at].header.time > after;
	}
	return count;
}

TEST(data_and_forks_see_the_same)
{
	for (uint64_t rarity = 1; rarity < 300; rarity++) {
		uint64_t before, until = random_below(EVENTS);
		size_t switches, late;

		make_logs(rarity);
		before = replay();
		switches = count_events(DSTRACE_LOG_SWITCH_IN, 0);
		late = count_events(DSTRACE_LOG_MAP, until);
		ASSERT_TRUE(compact_logs(logs, LOGS, until, false));
		ASSERT_EQ(before, replay());
		ASSERT_EQ(late, count_events(DSTRACE_LOG_MAP, until));
		ASSERT_TRUE(compact_logs(logs, LOGS, EVENTS, false));
		ASSERT_EQ(before, replay());
		ASSERT_EQ(switches, count_events(DSTRACE_LOG_SWITCH_IN, 0));
	}
}

TEST(with_no_data_two_of_each_subject_are_left)
{
	make_logs(1ULL << 40);
	ASSERT_TRUE(compact_logs(logs, LOGS, EVENTS, false));
	EXPECT_EQ((size_t)PIDS * PAGES * (PAGES + 1), count_events(DSTRACE_LOG_MAP, 0));
	EXPECT_EQ((size_t)2 * PIDS * PAGES, count_events(DSTRACE_LOG_RENAME, 0));
	EXPECT_EQ((size_t)2 * PIDS * PAGES, count_events(LOG_CODE, 0));
}

TEST(an_emulated_mapping_ends_the_earlier_versions_of_its_pages)
{
	static const struct {
		uint64_t type, position, start, length;
		bool stays;
	} script[] = {
		{ LOG_CODE_CHANGE, 0, 0x1000, 0x1000, true }, /* data comes before its end */
		{ DSTRACE_LOG_MARK, 8, 0, 0, true },
		{ LOG_CODE_CHANGE, 8, 0x1000, 0x1000, false },
		{ LOG_CODE_CHANGE, 8, 0x2000, 0x1000, false },
		{ LOG_CODE_CHANGE, 8, 0x3000, 0x1000, true },
		{ DSTRACE_LOG_MAP, 8, 0x1000, 0x2000, true },
		{ LOG_CODE_CHANGE, 8, 0x2000, 0x1000, true },
	};
	struct change {
		struct dstrace_log_header header;
		uint64_t start, length, kind;
		char rest_of_a_mapping[64];
	} changes[ARRAY_SIZE(script)];
	struct kept_log log = { (char *)changes, sizeof(changes), 0 };
	size_t times[ARRAY_SIZE(script)], count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(script); i++)
		changes[i] = (struct change){ { script[i].type, sizeof(*changes), .time = i,
						script[i].position },
					      script[i].start,
					      script[i].length,
					      DSTRACE_CODE_DOUBT,
					      "" };
	ASSERT_TRUE(compact_logs(&log, 1, UINT64_MAX, true));
	for (size_t i = 0; i < ARRAY_SIZE(script); i++) {
		if (script[i].stays)
			times[count++] = i;
	}
	ASSERT_EQ(count * sizeof(*changes), log.size);
	for (size_t i = 0; i < count; i++)
		EXPECT_EQ(times[i], changes[i].header.time);
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

TEST_HARNESS_MAIN
