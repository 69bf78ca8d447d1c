// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * What rules an era out for a run:
 *
 *   - One of the run's addresses is not mapped in it, though it is in another.
 *   - The file that it has at a branch's source has no such branch.
 *   - Eras follow each other in order, and so do runs.
 *   - A new program begins with a run at its entry point, and nowhere else.
 *
 * A set of eras is a word. If a part has more than 64, neighbours share a bit.
 */
#include <sys/param.h>

#include "base/search.h"
#include "perf_aux/era_proof.h"
#include "perf_aux/eras.h"

#define SET_BITS    64
#define EVERY_ERA   UINT64_MAX
#define KNOWN_PAIRS 4096

typedef uint64_t era_set;

struct era {
	struct code_view view;
	size_t program; /* the number of execs since the part's first era */
};

struct run {
	era_set possible;
	era_set may_start; /* those whose program may begin with this run */
	bool starts;	   /* it is at the entry point of one */
};

/* The positions of the first and the last era that a stream's latest run can have had. */
struct last_run {
	uint64_t first;
	uint64_t last;
};

/* What was last worked out for a pair of addresses. */
struct known_pair {
	uint64_t part;
	uint64_t from;
	uint64_t to;
	era_set fitting;
	era_set asked; /* the set that @position is the answer for, or 0 */
	uint64_t position;
};

struct eras {
	struct dstrace_trace *trace;
	const struct timeline *timeline;
	struct proof proof;
	struct arena arena;
	struct table last_runs; /* by stream */
	bool no_memory;

	uint64_t part; /* counts them */
	ARRAY(struct era) list;
	era_set allowed; /* for its runs */
	era_set before;	 /* for the run before them, if it is @joined */
	struct last_run *last_run;
	bool more_ahead;
	bool joined;
	bool begins_stream;
	bool sees_entries;
	ARRAY(struct run) runs;
	size_t runs_placed;
	struct known_pair known[KNOWN_PAIRS];
};

struct eras *eras_open(struct dstrace_trace *trace, const struct timeline *timeline)
{
	struct eras *eras = calloc(1, sizeof(*eras));

	if (eras) {
		eras->trace = eras->proof.trace = trace;
		eras->timeline = timeline;
	}
	return eras;
}

bool eras_close(struct eras *eras)
{
	bool had_memory = eras && !eras->no_memory && !eras->proof.no_memory;

	if (eras) {
		proof_close(&eras->proof);
		arena_free(&eras->arena);
		free(eras->last_runs.slots);
		free(eras->list.at);
		free(eras->runs.at);
	}
	free(eras);
	return had_memory;
}

static void add_era(struct eras *eras, pid_t pid, uint64_t position, size_t program)
{
	const struct dstrace_space *space = machine_space_at(&eras->trace->machine, position, pid);

	eras->no_memory |=
		!array_add(&eras->list, ((struct era){ { space, pid, position }, program }));
}

/* Lists the eras that have a share in @window. */
static void list_eras(struct eras *eras, pid_t pid, struct window window)
{
	const replacements_t *list = timeline_replacements(eras->timeline, pid);
	const struct replacement *passed = list ? array_floor(list, window.after) : NULL;
	size_t next = passed ? passed - list->at + 1 : 0, count = list ? list->count : 0;
	size_t program = 0;

	eras->list.count = 0;
	eras->more_ahead = next < count;
	for (; next < count && list->at[next].position < window.before; next++) {
		add_era(eras, pid, list->at[next].position - 1, program);
		program += list->at[next].exec;
	}
	add_era(eras, pid,
		next < count ? list->at[next].position - 1 : eras->timeline->moments.count,
		program);
}

static era_set bit_of(const struct eras *eras, size_t era)
{
	return 1ULL << (eras->list.count > SET_BITS ? era * SET_BITS / eras->list.count : era);
}

/* The eras whose positions are from @first to @last. */
static era_set eras_between(const struct eras *eras, uint64_t first, uint64_t last)
{
	era_set set = 0;

	for (size_t i = 0; i < eras->list.count; i++) {
		if (eras->list.at[i].view.position >= first &&
		    eras->list.at[i].view.position <= last)
			set |= bit_of(eras, i);
	}
	return set;
}

static struct last_run *find_last_run(struct eras *eras, int32_t stream)
{
	struct last_run *last = table_get(&eras->last_runs, stream);

	if (!last)
		last = arena_alloc(&eras->arena, sizeof(*last));
	if (last && table_put(&eras->last_runs, stream, last))
		return last;
	eras->no_memory = true;
	return NULL;
}

/*
 * A thread is often switched out between an exec and the new program's first instruction. So the
 * list goes back to the last run, if an exec has come since.
 */
static void join_to_last_run(struct eras *eras, pid_t pid, struct window window)
{
	const struct last_run *last = eras->last_run;
	uint64_t first = eras->list.at[0].view.position;
	size_t execs = eras->list.at[eras->list.count - 1].program;

	eras->allowed = EVERY_ERA;
	eras->before = 1;
	if (!eras->joined || last->first >= first)
		return;
	list_eras(eras, pid, (struct window){ .after = last->first, .before = window.before });
	if (eras->no_memory || eras->list.at[eras->list.count - 1].program == execs) {
		list_eras(eras, pid, window);
		eras->last_run->first = eras->last_run->last = first;
		return;
	}
	eras->allowed = eras_between(eras, first, UINT64_MAX);
	eras->before = eras_between(eras, last->first, last->last);
}

uint64_t eras_begin_part(struct eras *eras, const struct aux_data *data)
{
	const struct dstrace_trace *trace = eras->trace;
	const struct recorded_task *task = machine_task_at(&trace->machine, UINT64_MAX, data->tid);
	struct window window = { .before = UINT64_MAX, .end = UINT64_MAX }, own;
	pid_t pid = task ? task->thread.pid : -1;
	uint64_t size;

	if (!data->snapshot)
		window = timeline_window(eras->timeline, data->stream, data->offset + data->unit);
	own = window;
	timeline_widen(eras->timeline, pid, trace->shared_streams ? -1 : data->tid, &window);
	list_eras(eras, pid, window);
	eras->last_run = find_last_run(eras, data->stream);
	if (eras->no_memory)
		return data->size;

	eras->part++;
	eras->runs.count = eras->runs_placed = 0;
	eras->sees_entries = !trace->hardware.filtered && !trace->shared_streams;
	eras->joined = data->joined && window.after == own.after && eras->sees_entries;
	eras->begins_stream = !data->snapshot && !data->offset;
	if (!eras->joined)
		*eras->last_run = (struct last_run){
			eras->list.at[0].view.position,
			eras->list.at[eras->begins_stream ? 0 : eras->list.count - 1].view.position,
		};
	join_to_last_run(eras, pid, window);
	eras->sees_entries &= eras->list.count <= SET_BITS;
	/* Now, since it moves the window on the file that the reading will use. */
	if (eras->list.count > 1)
		proof_prepare(&eras->proof);
	size = window.end - data->offset;
	/* Less than a record is left only if the offset is damaged. */
	return size >= data->unit && size < data->size ? size - size % data->unit : data->size;
}

uint64_t eras_position(const struct eras *eras)
{
	if (eras->no_memory)
		return eras->timeline->moments.count;
	return eras->list.count == 1 ? eras->list.at[0].view.position : IN_DOUBT;
}

bool eras_are_ahead(const struct eras *eras)
{
	return eras->more_ahead;
}

static bool is_user(uint64_t address)
{
	return address && !is_kernel_address(address);
}

/* Whether two eras have the same thing at @address. */
static bool agree(const struct era *one, const struct era *other, uint64_t address)
{
	const struct dstrace_space *a = space_find(one->view.space, address);
	const struct dstrace_space *b = space_find(other->view.space, address);

	if (!a || !b)
		return a == b;
	if (a->object->kind == OBJECT_ANONYMOUS && b->object->kind == OBJECT_ANONYMOUS)
		return true;
	return a->object == b->object && a->offset - a->start == b->offset - b->start;
}

static bool is_contested(const struct eras *eras, uint64_t address)
{
	for (size_t i = 1; is_user(address) && i < eras->list.count; i++) {
		if (!agree(&eras->list.at[0], &eras->list.at[i], address))
			return true;
	}
	return false;
}

/* @sighting with 0 for each end on which all eras agree, which can tell none from another. */
static struct sighting contested_ends(const struct eras *eras, struct sighting sighting)
{
	return (struct sighting){ .from = is_contested(eras, sighting.from) ? sighting.from : 0,
				  .to = is_contested(eras, sighting.to) ? sighting.to : 0 };
}

static bool fits(struct eras *eras, const struct era *era, struct sighting contested, uint64_t to)
{
	if ((contested.to && !space_find(era->view.space, contested.to)) ||
	    (contested.from && !space_find(era->view.space, contested.from)))
		return false;
	/* Any instruction can enter the kernel. */
	return !contested.from || !is_user(to) ||
	       proof_of_branch(&eras->proof, &era->view, contested.from, to) != PROOF_NO;
}

static struct known_pair *look_up(struct eras *eras, struct sighting sighting)
{
	struct known_pair *pair =
		&eras->known[hash_number(sighting.from * 31 + sighting.to) % KNOWN_PAIRS];
	struct sighting contested;

	if (pair->part == eras->part && pair->from == sighting.from && pair->to == sighting.to)
		return pair;
	*pair = (struct known_pair){ .part = eras->part, .from = sighting.from, .to = sighting.to };
	contested = contested_ends(eras, sighting);
	for (size_t i = 0; i < eras->list.count; i++) {
		if (fits(eras, &eras->list.at[i], contested, sighting.to))
			pair->fitting |= bit_of(eras, i);
	}
	return pair;
}

static struct run begin_run(struct eras *eras, struct sighting first)
{
	struct run run = { .possible = eras->allowed };

	for (size_t i = 0; eras->sees_entries && first.begins_run && i < eras->list.count; i++) {
		const struct era *era = &eras->list.at[i];
		enum verdict entry =
			era->program ? proof_of_entry(&eras->proof, era->view.space, first.to)
				     : PROOF_NO;

		run.may_start |= entry == PROOF_NO ? 0 : bit_of(eras, i);
		run.starts |= entry == PROOF_YES;
	}
	return run;
}

void eras_see_loss(struct eras *eras)
{
	eras->sees_entries = false;
}

void eras_see(struct eras *eras, struct sighting sighting)
{
	if (sighting.begins_run || !eras->runs.count)
		eras->no_memory |= !array_add(&eras->runs, begin_run(eras, sighting));
	if (!eras->no_memory)
		eras->runs.at[eras->runs.count - 1].possible &= look_up(eras, sighting)->fitting;
}

/* The eras that @run can have, if the run before it had the one with this @bit. */
static era_set successors(const struct eras *eras, unsigned int bit, const struct run *run)
{
	era_set set = 0;

	if (!eras->sees_entries)
		return EVERY_ERA << bit;
	for (size_t i = bit; i < eras->list.count; i++) {
		size_t execs = eras->list.at[i].program - eras->list.at[bit].program;

		if (execs ? execs == 1 && (run->may_start & bit_of(eras, i)) : !run->starts)
			set |= bit_of(eras, i);
	}
	return set;
}

/* Narrows each run down by the one before it. False if that would leave a run no era. */
static bool narrow_forwards(struct eras *eras, bool apply)
{
	bool anchored = eras->joined || (eras->begins_stream && eras->runs.at[0].starts);
	era_set before = eras->before;

	for (size_t i = 0; i < eras->runs.count; i++) {
		struct run *run = &eras->runs.at[i];
		era_set reached = i || anchored ? 0 : EVERY_ERA;

		for (; before; before &= before - 1)
			reached |= successors(eras, __builtin_ctzll(before), run);
		before = run->possible & reached;
		if (!before)
			return false;
		if (apply)
			run->possible = before;
	}
	return true;
}

static void narrow_backwards(struct eras *eras)
{
	for (size_t i = eras->runs.count - 1; i; i--) {
		const struct run *next = &eras->runs.at[i];
		struct run *run = &eras->runs.at[i - 1];

		for (era_set left = run->possible; left; left &= left - 1) {
			if (!(successors(eras, __builtin_ctzll(left), next) & next->possible))
				run->possible &= ~(left & -left);
		}
	}
}

static void note_last_run(struct eras *eras)
{
	era_set possible = eras->runs.at[eras->runs.count - 1].possible;
	struct last_run last = { UINT64_MAX, 0 };

	for (size_t i = 0; i < eras->list.count; i++) {
		if (possible & bit_of(eras, i)) {
			last.last = eras->list.at[i].view.position;
			last.first = MIN(last.first, last.last);
		}
	}
	*eras->last_run = last;
}

void eras_settle(struct eras *eras)
{
	if (eras->no_memory || !eras->runs.count)
		return;
	/* Runs can contradict each other, as when another thread changes a mapping during one. */
	if (narrow_forwards(eras, false)) {
		narrow_forwards(eras, true);
		narrow_backwards(eras);
	}
	for (size_t i = 0; i < eras->runs.count; i++)
		eras->runs.at[i].possible = eras->runs.at[i].possible ?: eras->allowed;
	note_last_run(eras);
}

/*
 * The position of the first era of @set that fits, if the others that fit agree with it. PT can
 * return to older code without an address, but cannot get to newer code so.
 */
static uint64_t choose(struct eras *eras, era_set set, struct sighting sighting)
{
	struct sighting contested = contested_ends(eras, sighting);
	const struct era *chosen = NULL;

	for (size_t i = 0; i < eras->list.count; i++) {
		const struct era *era = &eras->list.at[i];

		if (!(set & bit_of(eras, i)) || !fits(eras, era, contested, sighting.to))
			continue;
		if (chosen &&
		    !(agree(chosen, era, contested.from) && agree(chosen, era, contested.to)))
			return IN_DOUBT;
		chosen = chosen ?: era;
	}
	return chosen ? chosen->view.position : IN_DOUBT;
}

uint64_t eras_place(struct eras *eras, struct sighting sighting)
{
	struct known_pair *pair;
	era_set set;

	eras->runs_placed += sighting.begins_run || !eras->runs_placed;
	if (eras->no_memory || eras->runs_placed > eras->runs.count)
		return IN_DOUBT;
	set = eras->runs.at[eras->runs_placed - 1].possible;
	pair = look_up(eras, sighting);
	if (pair->asked != set)
		pair->position = choose(eras, set, sighting);
	pair->asked = set;
	return pair->position;
}
