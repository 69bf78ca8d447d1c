// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * In a branch stack, the code from the target of one entry to the source of the next has run. The
 * hardware sometimes repeats or drops an entry, so some pairs are not believed. They are those that
 * AutoFDO leaves out when it reads perf's file itself, so both ways give the compiler one profile.
 */
#include "profile/sampled.h"
#include "base/error.h"
#include "base/loss.h"
#include "perf_read/samples.h"
#include "profile/subject.h"

/* In bytes: straight code, and a loop that has only one branch. */
#define LONGEST_RANGE (1 << 20)
#define LONGEST_LOOP  (1 << 12)

struct ends {
	uint64_t from;
	uint64_t to;
};

int profile_check_samples(const struct dstrace_trace *trace, struct dstrace_error *error)
{
	uint64_t kinds = trace->info.branch_stacks;
	const char *held = "no branch stacks";

	if (kinds & DSTRACE_BRANCH_STACK_ALL)
		return 0;
	if (kinds & DSTRACE_BRANCH_STACK_SOME)
		held = "only some types of branch";
	else if (kinds)
		held = "call stacks, and no history of branches";
	return dstrace_fail(
		error, -ENOTSUP,
		"%s has samples with %s, which do not tell what code ran. Record with 'perf record -b' and no '--call-graph lbr', or with 'dstrace record -b pt', bts or emu.",
		trace->records.name, held);
}

static uint64_t offset_of(const struct dstrace_profile *profile, const struct dstrace_space *space,
			  uint64_t address)
{
	uint64_t offset = subject_offset(profile->object, space, address);

	return offset <= UINT32_MAX ? offset : NOWHERE;
}

static bool is_mapped(const struct dstrace_profile *profile, const struct dstrace_space *space,
		      uint64_t address)
{
	return space_find(space, address) || space_find(profile->trace->machine.kernel, address);
}

static bool is_straight(uint64_t start, uint64_t last)
{
	return last != NOWHERE && start <= last && last - start <= LONGEST_RANGE;
}

/* Some CPUs write the newest entry twice. */
static bool is_doubled(struct ends older, struct ends newest)
{
	return older.from == newest.from && older.to == newest.to &&
	       older.from - older.to > LONGEST_LOOP;
}

static void count_branch(struct dstrace_profile *profile, struct ends branch)
{
	if (branch.from != NOWHERE && branch.to != NOWHERE)
		profile_count(profile, &profile->branches, branch.from, branch.to);
}

static void take_stack(struct dstrace_profile *profile, const struct dstrace_item *item)
{
	size_t count = item->branch_stack_count;
	struct ends newer = { NOWHERE, NOWHERE }, ends;
	bool newest = true;

	for (size_t i = count; i--; newer = ends) {
		const struct dstrace_branch *branch = &item->branch_stack[i];

		/* What is older may be left from another program. */
		if (!is_mapped(profile, item->space, branch->from) ||
		    !is_mapped(profile, item->space, branch->to))
			return;
		ends = (struct ends){ offset_of(profile, item->space, branch->from),
				      offset_of(profile, item->space, branch->to) };
		if (branch->flags & DSTRACE_BRANCH_WRONG_PATH)
			continue;
		if (newest) {
			count_branch(profile, ends);
		} else if (is_straight(ends.to, newer.from) &&
			   !(i + 2 == count && is_doubled(ends, newer))) {
			profile_count(profile, &profile->ranges, ends.to, newer.from);
			count_branch(profile, ends);
		}
		newest = false;
	}
}

static void take_item(struct dstrace_profile *profile, const struct dstrace_item *item)
{
	profile->info.mappings_lost |= item->mappings_lost;
	if (item->type == DSTRACE_ITEM_GAP)
		profile->info.gaps += loss_lost_data(item->loss);
	if (item->type != DSTRACE_ITEM_SAMPLES)
		return;
	for (size_t i = 0; i < item->count; i++) {
		uint64_t offset = offset_of(profile, item->space, item->samples[i].ip);

		if (offset != NOWHERE)
			profile_count(profile, &profile->addresses, offset, offset);
	}
	if (item->branch_stack_kind == DSTRACE_BRANCH_STACK_ALL) {
		profile->info.branch_stacks++;
		take_stack(profile, item);
	}
}

/*
 * Before Linux 3.16 an exec shows only as a new name, so perf itself passes for the main program.
 * The name of the first process tells the real one.
 */
static void follow_unmarked_exec(struct dstrace_profile *profile)
{
	const struct dstrace_trace *trace = profile->trace;
	const struct dstrace_thread *thread;
	const struct object *named = NULL;

	for (size_t i = 0; i < trace->sampled_events.count; i++) {
		if (trace->sampled_events.at[i]->attr.comm_exec)
			return;
	}
	for (size_t i = 0; (thread = dstrace_trace_thread(trace, i)) && thread->pid <= 0; i++)
		continue;
	if (thread && !subject_find(trace, thread->name, &named, NULL))
		profile->object = named;
}

int profile_read_samples(struct dstrace_profile *profile, struct dstrace_error *error)
{
	const struct dstrace_cursor_options options = { .size = sizeof(options) };
	const struct dstrace_item *item;
	struct dstrace_cursor *cursor;
	int result = dstrace_cursor_open(profile->trace, &options, &cursor, error);

	if (result)
		return result;
	if (!profile->options.object)
		follow_unmarked_exec(profile);
	profile->info.sampled = true;
	while (!profile->no_memory && (result = dstrace_cursor_next(cursor, &item, error)) > 0) {
		take_item(profile, item);
		if (profile->options.progress)
			profile->options.progress(profile->options.context, cursor);
	}
	dstrace_cursor_close(cursor);
	if (result == -EBADMSG && dstrace_trace_check(profile->trace, NULL))
		return 0;
	return result < 0 ? result : 0;
}
