// SPDX-License-Identifier: GPL-2.0
/*
 * A seeded random program writes a journal, and a list of its branches. The recorder's merge makes
 * a recording of the journal, in which both decoders must find that list.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "base/log.h"
#include "emu/journal.h"
#include "kselftest_harness.h"
#include "live/merge.h"
#include "recording.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

#define SEEDS	   60
#define ROUNDS	   30000
#define PATIENCE_S 600

/* The code is one page of cells. Each has NOPs, and then one instruction that may branch. */
#define BASE  0x400000
#define CELL  16
#define CELLS (CODE_PAGE_SIZE / CELL)

#define FIRST_TIME ((1ULL << 48) - 5000)

enum ending {
	JUMP,
	CALL,
	PREFIXED,
	NONE,
	CONDITIONAL,
	JUMP_RAX,
	CALL_RAX,
	RETURN,
	TRAP,
	ENDINGS
};

static const struct {
	const char *opcode;
	unsigned int size;
} endings[] = {
	[JUMP] = { "\xe9", 5 },
	[CALL] = { "\xe8", 5 },
	[PREFIXED] = { "\xf2\xe8", 6 },
	[NONE] = { "\x90", 1 },
	[CONDITIONAL] = { "\x0f\x84", 6 },
	[JUMP_RAX] = { "\xff\xe0", 2 },
	[CALL_RAX] = { "\xff\xd0", 2 },
	[RETURN] = { "\xc3", 1 },
	[TRAP] = { "\xcd\x80", 2 },
};

struct expected {
	uint64_t from;
	uint64_t to;
	size_t event;
	uint64_t time; /* the latest that the journal had told */
};

static struct program {
	unsigned short random[3];
	bool is_32_bit;
	enum ending favourite;
	enum ending ending[CELLS];
	uint64_t target[CELLS];

	uint64_t ip;
	uint64_t told; /* the address of the last event */
	unsigned int not_taken;
	uint64_t time;
	ARRAY(uint64_t) stack;
	ARRAY(uint64_t) journal;
	ARRAY(char) log;
	ARRAY(struct expected) branches;
} run;

static unsigned int below(unsigned int limit)
{
	return nrand48(run.random) % limit;
}

static uint64_t any_cell(void)
{
	return BASE + CELL * below(CELLS);
}

static void add_record(unsigned int type, struct dstrace_log_header *record, size_t size)
{
	*record = (struct dstrace_log_header){
		type, size, 0, 1, 1, ++run.time, run.journal.count * sizeof(uint64_t)
	};
	for (size_t i = 0; i < size; i++)
		array_add(&run.log, ((char *)record)[i]);
}

static void write_code(void)
{
	struct code_record copy = { .address = BASE, .length = CODE_PAGE_SIZE, DSTRACE_CODE_COPY };

	memset(copy.bytes, 0x90, sizeof(copy.bytes));
	for (size_t i = 0; i < CELLS; i++) {
		enum ending ending = i == CELLS - 1 ? JUMP_RAX
				     : below(4)	    ? run.favourite
						    : below(ENDINGS);
		char *end = copy.bytes + (i + 1) * CELL;
		int32_t distance;

		run.ending[i] = ending;
		run.target[i] = below(20) ? any_cell() : BASE + i * CELL;
		distance = run.target[i] - (BASE + (i + 1) * CELL);
		if (endings[ending].size > sizeof(distance))
			memcpy(end - sizeof(distance), &distance, sizeof(distance));
		memcpy(end - endings[ending].size, endings[ending].opcode,
		       strlen(endings[ending].opcode));
	}
	add_record(LOG_CODE_CHANGE, &copy.header, sizeof(copy));
}

static void add_note(enum journal_note note, uint64_t value)
{
	array_add(&run.journal, make_event(event_tag(EVENT_NOTE, run.is_32_bit, 0, note), value));
}

static void add_event(enum event_kind kind, unsigned int distance, uint64_t address)
{
	array_add(&run.journal,
		  make_event(event_tag(kind, run.is_32_bit, run.not_taken, distance), address));
	run.told = run.ip = address;
	run.not_taken = 0;
}

static void expect(uint64_t from, uint64_t to)
{
	array_add(&run.branches, ((struct expected){ from, to, run.journal.count - 1, run.time }));
}

static void tell_time(void)
{
	run.time += 100;
	add_note(NOTE_TIME, run.time);
}

static void resume(uint64_t address)
{
	tell_time();
	add_note(NOTE_RESUME, address);
	expect(0, address);
	run.told = run.ip = address;
}

static void enter_kernel(enum journal_note why, uint64_t address)
{
	add_event(EVENT_PASS, 0, address);
	add_note(why, address);
}

static void branch(enum event_kind kind, uint64_t from, unsigned int distance, uint64_t to)
{
	bool wild = event_address(to) != to;

	if (wild)
		add_note(NOTE_HIGH_BITS, to >> TAG_SHIFT);
	add_event(kind, distance, to);
	expect(from, to);
	if (wild) {
		enter_kernel(NOTE_INTERRUPT, to);
		resume(any_cell());
	}
}

static uint64_t any_target(void)
{
	return run.is_32_bit || below(200) ? any_cell() : 0x4141414141414141;
}

static void run_cell(void)
{
	size_t cell = (run.ip - BASE) / CELL;
	enum ending ending = run.ending[cell];
	uint64_t next = run.ip + CELL, from = next - endings[ending].size, to = run.target[cell];

	run.ip = next;
	if (ending == PREFIXED)
		add_event(EVENT_PASS, 0, from);
	if (ending == JUMP || ((ending == CALL || ending == PREFIXED) && to == next)) {
		branch(EVENT_JUMP, from, from - run.told, to);
	} else if (ending == CALL || ending == PREFIXED) {
		array_add(&run.stack, next);
		branch(EVENT_CALL, from, next - run.told + (ending == CALL ? 0 : PREFIXED_CALL),
		       to);
	} else if (ending == CONDITIONAL && below(3)) {
		run.not_taken++;
	} else if (ending == CONDITIONAL) {
		branch(EVENT_TAKEN, from, 0, to);
	} else if (ending == JUMP_RAX) {
		branch(EVENT_INDIRECT_JUMP, from, 0, any_target());
	} else if (ending == CALL_RAX) {
		array_add(&run.stack, next);
		branch(EVENT_INDIRECT_CALL, from, next - run.told, any_target());
	} else if (ending == RETURN) {
		to = run.stack.count ? run.stack.at[--run.stack.count] : 0;
		branch(EVENT_RETURN, from, 0, to && below(30) ? to : any_target());
	} else if (ending == TRAP) {
		enter_kernel(NOTE_TRAP, from);
		resume(next);
	}
}

/* Between two cells. */
static void disturb(void)
{
	struct dstrace_log_header mark;

	if (run.not_taken == MOST_NOT_TAKEN || run.ip - run.told > MOST_DISTANCE - CELL)
		add_event(EVENT_PASS, 0, run.ip);
	if (!below(400))
		tell_time();
	if (!below(300))
		add_record(DSTRACE_LOG_MARK, &mark, sizeof(mark));
	if (!below(2000)) {
		add_event(EVENT_PASS, 0, run.ip);
		write_code();
	}
	if (!below(run.favourite == JUMP ? 3000 : 200)) {
		enter_kernel(NOTE_INTERRUPT, run.ip + below(CELL / 2));
		resume(any_cell());
	}
}

/* It ends as if it were killed, with no note. */
static void generate(unsigned int seed)
{
	struct dstrace_log_reason end = { .reason = DSTRACE_END_EXITED };
	struct dstrace_log_begin begin = { .name = "random" };
	struct dstrace_writer_mapping mapping = { sizeof(mapping), .start = BASE,
						  .length = CODE_PAGE_SIZE,
						  .prot = PROT_READ | PROT_EXEC, .path = "" };
	union map_record map;

	free(run.stack.at);
	free(run.journal.at);
	free(run.log.at);
	free(run.branches.at);
	run = (struct program){
		{ seed, seed, seed }, seed % 4 == 3, seed % ENDINGS, .time = FIRST_TIME
	};
	add_record(DSTRACE_LOG_BEGIN, &begin.header, sizeof(begin));
	make_map_record(&map, &mapping);
	add_record(DSTRACE_LOG_MAP, &map.map.header, map.map.header.size);
	write_code();
	resume(BASE);
	for (size_t i = 0; i < ROUNDS; i++) {
		disturb();
		run_cell();
	}
	add_record(DSTRACE_LOG_END, &end.header, sizeof(end));
}

/* From event @first on, as a flight recorder would. NULL on failure. */
static struct dstrace_trace *record(size_t first, struct dstrace_recorder_status *status)
{
	static uint8_t encoded[PT_ENCODED_MAX];
	struct dstrace_writer_options options = {
		.size = sizeof(options),
		.kind = DSTRACE_TRACE_PT,
		.flags = DSTRACE_TRACE_USER | DSTRACE_TRACE_EMULATED,
		.pt = { DSTRACE_PT_TSC, .tsc_khz = 1000000, .tsc = FIRST_TIME, .time = FIRST_TIME },
	};
	struct feed feed = {
		.log = run.log.at,
		.log_size = run.log.count,
		.data = (const char *)(run.journal.at + first),
		.position = first * sizeof(uint64_t),
		.data_end = run.journal.count * sizeof(uint64_t),
		.overwritten = first,
		.traced_cpu = -1,
	};
	struct merge merge = { .status = status, .encoded = encoded };
	int fd = memfd_create("recording", 0);
	int err = dstrace_writer_open_fd(fd, &options, &merge.writer, NULL)
			  ?: merge_feeds(&merge, &(struct feed *){ &feed }, 1, UINT64_MAX);
	struct dstrace_trace *trace = NULL;

	if (!dstrace_writer_close(merge.writer, NULL) && !err)
		dstrace_trace_open_fd(fd, "recording", &trace, NULL);
	close(fd);
	return trace;
}

/* A ring that is cut at a branch has lost its source, or its time. */
static const struct expected *first_kept(size_t first)
{
	const struct expected *branch = run.branches.at;
	uint64_t event = run.journal.at[first];

	first += event_kind(event) == EVENT_NOTE && event_distance(event) == NOTE_HIGH_BITS;
	if (event_kind(event) == EVENT_NOTE && event_distance(event) == NOTE_TIME)
		first += event_kind(run.journal.at[first + 1]) != EVENT_NOTE;
	while (branch->event <= first)
		branch++;
	return branch;
}

static const char *compare(struct dstrace_cursor *cursor, const struct expected *wanted)
{
	const struct expected *end = run.branches.at + run.branches.count;
	const struct dstrace_item *item;
	uint64_t time = FIRST_TIME;

	while (dstrace_cursor_next(cursor, &item, NULL) > 0) {
		if (item->type == DSTRACE_ITEM_GAP)
			return dstrace_loss_name(item->loss);
		if (item->time < time)
			return "time goes back";
		time = item->time;
		for (size_t i = 0; i < item->count; i++, wanted++) {
			if (wanted == end)
				return "too many";
			if (item->branches[i].from != wanted->from ||
			    item->branches[i].to != wanted->to)
				return "another branch";
			if (!wanted->from && time != wanted->time)
				return "another time";
		}
	}
	return wanted == end ? "none" : "too few";
}

static const char *difference(size_t first, enum dstrace_decoder decoder)
{
	struct dstrace_cursor_options options = { .size = sizeof(options) };
	struct dstrace_decoding decoding = { sizeof(decoding), decoder, 0, 0 };
	const struct expected *wanted = first_kept(first);
	struct dstrace_recorder_status status = { 0 };
	struct dstrace_trace *trace = record(first, &status);
	struct dstrace_cursor *cursor = NULL;
	const char *what = "no recording";

	if (trace && !dstrace_trace_set_decoding(trace, &decoding, NULL) &&
	    !dstrace_cursor_open(trace, &options, &cursor, NULL))
		what = compare(cursor, wanted);
	if (status.branches != run.branches.count - (wanted - run.branches.at))
		what = "another count";
	dstrace_cursor_close(cursor);
	dstrace_trace_close(trace);
	return what;
}

/* Only a test with a fixture can have a time limit of its own. */
FIXTURE(seeded){};
FIXTURE_SETUP(seeded)
{
}
FIXTURE_TEARDOWN(seeded)
{
}

TEST_F_TIMEOUT(seeded, whole_journals_give_their_branches, PATIENCE_S)
{
	for (unsigned int seed = 0; seed < SEEDS; seed++) {
		generate(seed);
		EXPECT_STREQ("none", difference(0, DSTRACE_DECODER_FAST)) TH_LOG("seed %u", seed);
		EXPECT_STREQ("none", difference(0, DSTRACE_DECODER_LIBIPT)) TH_LOG("seed %u", seed);
	}
}

TEST_F_TIMEOUT(seeded, a_journal_may_begin_at_any_event, PATIENCE_S)
{
	for (unsigned int seed = SEEDS; seed < 2 * SEEDS; seed++) {
		size_t first;

		generate(seed);
		first = below(run.journal.count / 2);
		EXPECT_STREQ("none", difference(first, DSTRACE_DECODER_FAST))
		TH_LOG("seed %u", seed);
		EXPECT_STREQ("none", difference(first, DSTRACE_DECODER_LIBIPT))
		TH_LOG("seed %u", seed);
	}
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

TEST_HARNESS_MAIN
