// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * A run is what a thread executes from the target of one branch to the source of
 * the next. The kernel may come between the two, and a user-mode trace tells only
 * where it came back. If that is further along the same straight code, the run
 * goes on. If not, a signal handler has begun, and the run waits for its return.
 */
#include <signal.h>

#include <dstrace/moments.h>

#include "base/error.h"
#include "base/loss.h"
#include "profile/faults.h"
#include "profile/runs.h"
#include "profile/subject.h"

/* More than there are signals, since a handler blocks its own. */
#define WAITING_RUNS 65

#define MEMOS (1 << 14)

/* The code from a place up to the first branch that is always taken. */
struct stretch {
	uint64_t last;
	uint64_t system_call; /* the first, or NOWHERE */
};

struct straight_run {
	uint64_t start; /* NOWHERE outside the object */
	uint64_t reached;
	bool faulted; /* at @reached, so it got no further */
};

struct walker {
	struct straight_run run;
	ARRAY(struct straight_run) waiting;
};

/* What a branch did at the end of a run, so that the next time needs no search. */
struct memo {
	const struct dstrace_space *space;
	uint64_t start, from, to;
	uint64_t next_start;
	uint64_t *range_count, *branch_count; /* or NULL */
};

struct reading {
	struct dstrace_profile *profile;
	struct table stretches;
	struct memo *memos;
	struct walker *walkers; /* by the index of the thread */
};

static uint64_t offset_of(const struct dstrace_profile *profile, const struct dstrace_space *space,
			  uint64_t address)
{
	uint64_t offset = subject_offset(profile->object, space, address);

	return offset < profile->file_size ? offset : NOWHERE;
}

static struct stretch measure(struct dstrace_profile *profile, uint64_t start)
{
	struct stretch stretch = { .system_call = NOWHERE };
	struct block block = { .next = start };

	do {
		block = profile_block(profile, block.next);
		if (block.end == BLOCK_FAR && stretch.system_call == NOWHERE)
			stretch.system_call = block.last;
	} while (block_may_go_on(&block));
	stretch.last = block.last;
	return stretch;
}

static struct stretch stretch_at(struct reading *reading, uint64_t start)
{
	struct dstrace_profile *profile = reading->profile;
	struct stretch *stretch = table_get(&reading->stretches, start);

	if (stretch)
		return *stretch;
	stretch = arena_alloc(&profile->arena, sizeof(*stretch));
	if (!stretch || !table_put(&reading->stretches, start, stretch)) {
		profile->no_memory = true;
		return (struct stretch){ start, NOWHERE };
	}
	*stretch = measure(profile, start);
	return *stretch;
}

/* Moves @run on to @offset, if it can get there without a branch. */
static bool advance(struct reading *reading, struct straight_run *run, uint64_t offset)
{
	if (run->start == NOWHERE || offset < run->start ||
	    offset > stretch_at(reading, run->start).last)
		return false;
	run->reached = offset;
	run->faulted = false;
	return true;
}

static uint64_t *count_run(struct dstrace_profile *profile, const struct straight_run *run)
{
	if (run->start == NOWHERE)
		return NULL;
	return profile_count(profile, &profile->ranges, run->start, run->reached);
}

static void finish(struct reading *reading, struct straight_run *run)
{
	count_run(reading->profile, run);
	run->start = NOWHERE;
}

/*
 * The run has no branch at its end. If a system call lies ahead, it was exit, exec or sigreturn,
 * unless a fault came first. Only a moment tells which instruction that was.
 */
static void abandon(struct reading *reading, struct straight_run *run)
{
	struct dstrace_profile *profile = reading->profile;
	struct stretch ahead;

	if (run->start == NOWHERE || run->faulted) {
		finish(reading, run);
		return;
	}
	ahead = stretch_at(reading, run->reached);
	if (ahead.system_call != NOWHERE) {
		ahead.last = ahead.system_call;
		advance(reading, run, profile_first_fault(profile, run->reached, ahead.last));
	}
	if (run->reached < ahead.last)
		profile_count(profile, &profile->loose_ends, run->reached, ahead.last);
	finish(reading, run);
}

static void finish_all(struct reading *reading, struct walker *walker,
		       void (*end)(struct reading *reading, struct straight_run *run))
{
	end(reading, &walker->run);
	while (walker->waiting.count)
		end(reading, &walker->waiting.at[--walker->waiting.count]);
}

static void set_aside(struct reading *reading, struct walker *walker)
{
	struct straight_run *oldest = walker->waiting.at;

	/* A handler that leaves by siglongjmp() never returns. */
	if (walker->waiting.count == WAITING_RUNS) {
		abandon(reading, oldest);
		memmove(oldest, oldest + 1, --walker->waiting.count * sizeof(*oldest));
	}
	if (!array_add(&walker->waiting, walker->run))
		reading->profile->no_memory = true;
}

static void resume(struct reading *reading, struct walker *walker, uint64_t to)
{
	if (advance(reading, &walker->run, to))
		return;
	for (size_t i = walker->waiting.count; i > 0; i--) {
		if (!advance(reading, &walker->waiting.at[i - 1], to))
			continue;
		while (walker->waiting.count >= i) {
			abandon(reading, &walker->run);
			walker->run = walker->waiting.at[--walker->waiting.count];
		}
		return;
	}
	if (walker->run.start != NOWHERE)
		set_aside(reading, walker);
	walker->run = (struct straight_run){ to, to, false };
}

static void take_branch(struct reading *reading, struct walker *walker,
			const struct dstrace_space *space, const struct dstrace_branch *branch,
			struct memo *memo)
{
	uint64_t start = walker->run.start, *range_count, *branch_count = NULL;
	struct dstrace_profile *profile = reading->profile;
	uint64_t from = offset_of(profile, space, branch->from);
	uint64_t to = offset_of(profile, space, branch->to);

	if (branch_resumes(branch)) {
		if (!branch_enters_kernel(branch))
			resume(reading, walker, to);
		return;
	}
	/* With no run that leads here, as after a gap, only the branch itself is known. */
	if (!advance(reading, &walker->run, from)) {
		finish(reading, &walker->run);
		walker->run = (struct straight_run){ from, from, false };
	}
	if (branch_enters_kernel(branch))
		return;
	range_count = count_run(profile, &walker->run);
	if (from != NOWHERE && to != NOWHERE)
		branch_count = profile_count(profile, &profile->branches, from, to);
	if (walker->run.start == start)
		*memo = (struct memo){ space, start,	   branch->from, branch->to,
				       to,    range_count, branch_count };
	walker->run = (struct straight_run){ to, to, false };
}

static void take_branches(struct reading *reading, struct walker *walker,
			  const struct dstrace_item *item)
{
	for (size_t i = 0; i < item->count; i++) {
		const struct dstrace_branch *branch = &item->branches[i];
		uint64_t start = walker->run.start;
		struct memo *memo =
			&reading->memos[(branch->from + 7 * branch->to + 61 * start) % MEMOS];

		if (branch->flags || memo->from != branch->from || memo->to != branch->to ||
		    memo->start != start || memo->space != item->space) {
			take_branch(reading, walker, item->space, branch, memo);
			continue;
		}
		if (memo->range_count)
			++*memo->range_count;
		if (memo->branch_count)
			++*memo->branch_count;
		walker->run = (struct straight_run){ memo->next_start, memo->next_start, false };
	}
}

/* A signal that was sent, or a trap, comes before an instruction that may never run. */
static void take_moment(struct reading *reading, struct walker *walker,
			const struct dstrace_moment *moment)
{
	uint64_t ip = offset_of(reading->profile, moment->space, moment->registers[DSTRACE_REG_IP]);
	bool raised = moment->signal == SIGSEGV || moment->signal == SIGBUS ||
		      moment->signal == SIGFPE || moment->signal == SIGILL;

	if (raised && moment->code > 0 && advance(reading, &walker->run, ip))
		walker->run.faulted = true;
}

static int read_items(struct reading *reading, struct dstrace_error *error)
{
	const struct dstrace_cursor_options options = { .size = sizeof(options), .moments = true };
	struct dstrace_profile *profile = reading->profile;
	const struct dstrace_item *item;
	struct dstrace_cursor *cursor;
	int result = dstrace_cursor_open(profile->trace, &options, &cursor, error);

	if (result)
		return result;
	while (!profile->no_memory && (result = dstrace_cursor_next(cursor, &item, error)) > 0) {
		struct walker *walker = &reading->walkers[item->thread->index];

		if (item->type == DSTRACE_ITEM_GAP && loss_lost_data(item->loss)) {
			profile->info.gaps++;
			finish_all(reading, walker, finish);
		} else if (item->type == DSTRACE_ITEM_GAP) {
			profile->info.mappings_lost |= item->loss == DSTRACE_LOSS_LOG_FULL;
		} else if (item->type == DSTRACE_ITEM_BRANCHES) {
			take_branches(reading, walker, item);
		} else if (item->type == DSTRACE_ITEM_MOMENT) {
			take_moment(reading, walker, item->moment);
		}
		if (profile->options.progress)
			profile->options.progress(profile->options.context, cursor);
	}
	dstrace_cursor_close(cursor);
	if (result == -EBADMSG && dstrace_trace_check(profile->trace, NULL))
		return 0;
	return result < 0 ? result : 0;
}

int profile_read_runs(struct dstrace_profile *profile, struct dstrace_error *error)
{
	size_t threads = profile->trace->info.threads;
	struct reading reading = { profile, .walkers = calloc(threads + 1, sizeof(struct walker)) };
	int err;

	reading.memos = arena_alloc(&profile->arena, MEMOS * sizeof(*reading.memos));
	if (!reading.walkers || !reading.memos) {
		free(reading.walkers);
		return dstrace_no_memory(error);
	}
	for (size_t i = 0; i < threads; i++) {
		reading.walkers[i].run.start = NOWHERE;
		if (dstrace_trace_thread(profile->trace, i)->overwritten)
			profile->info.overwritten = true;
	}
	err = read_items(&reading, error);
	for (size_t i = 0; i < threads; i++) {
		finish_all(&reading, &reading.walkers[i], abandon);
		free(reading.walkers[i].waiting.at);
	}
	free(reading.walkers);
	free(reading.stretches.slots);
	return err;
}
