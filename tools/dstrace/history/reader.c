// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "callers.h"
#include "common/cli.h"
#include "reader.h"

#define SYSCALL_LENGTH 2
/* Handlers that never return would add to them without end. */
#define INTERRUPTIONS_MAX 64

/* A signal whose handler is running. PT tells where it came only when the handler returns. */
struct interruption {
	struct frame *frame;
	uint32_t run;
};

static bool is_kernel(uint64_t address)
{
	return address >> 56 == 0xff;
}

static void begin_chunk(struct reader *reader)
{
	static uint32_t chunks;

	reader->chunk = ++chunks;
	reader->first_top = reader->top;
}

static void end_chunk(struct reader *reader)
{
	reader->top = frame_keep(reader->top);
	trail_append(reader->trail, reader->page, reader->first_top);
	begin_chunk(reader);
}

static inline struct run *add_run(struct reader *reader, uint32_t number)
{
	struct run *run = &reader->runs->all.at[number];
	struct page *page = reader->page;

	if (page->count == CHUNK_RUNS)
		end_chunk(reader);
	page->runs[page->count++] = number;
	if (run->chunk != reader->chunk) {
		run->chunk = reader->chunk;
		page->different[page->different_count++] = number;
	}
	return run;
}

/* For the run that was added last. */
static void change_stack(struct reader *reader, struct change change)
{
	struct page *page = reader->page;

	change.after = page->count - 1;
	page->changes[page->change_count++] = change;
	reader->top = page_apply(page, reader->top, &change);
}

static void begin_run(struct reader *reader, uint64_t start)
{
	reader->open = true;
	reader->in_kernel = reader->after_gap = false;
	reader->start = reader->reached = start;
}

static uint32_t find_run(struct reader *reader, uint64_t last)
{
	return runs_find(reader->runs, reader->view, reader->start, last);
}

/* Ends the run at an instruction that did not branch. */
static void cut_run(struct reader *reader)
{
	if (reader->open) {
		add_run(reader, find_run(reader, reader->reached));
		change_stack(reader, (struct change){ 0 });
	}
	reader->open = false;
}

static void add_gap(struct reader *reader, enum dstrace_loss loss)
{
	cut_run(reader);
	if (reader->after_gap)
		return;
	add_run(reader, runs_gap(reader->runs, loss));
	change_stack(reader, callers_forget(reader->top));
	reader->after_gap = true;
}

static struct dstrace_cursor_options options_of(const struct reader *reader)
{
	return (struct dstrace_cursor_options){ sizeof(struct dstrace_cursor_options),
						reader->thread, reader->last, .untimed = true,
						.moments = true };
}

/* False unless the branch at hand is known to switch stacks. */
static bool switch_stack(struct reader *reader)
{
	struct frame *top = fibers_find(reader->fibers, reader->position);

	if (top)
		change_stack(reader, (struct change){ .frame = top });
	return top;
}

/* The first leap that leaves the callers unknown may be a switch. */
static bool is_first_switch(struct reader *reader, const struct run *run,
			    const struct change *change)
{
	const struct dstrace_cursor_options options = options_of(reader);

	if (reader->fibers || (!change->frame && run->effect != EFFECT_LEAP_RETURN))
		return false;
	reader->fibers = fibers_open(reader->runs->modules->program->trace, reader->symbols,
				     &options, reader->items);
	return reader->fibers && switch_stack(reader);
}

static inline void take_branch(struct reader *reader, uint64_t from, uint64_t to)
{
	const struct run *run = add_run(reader, find_run(reader, from));
	struct frame *top = reader->top;

	if (reader->fibers && switch_stack(reader)) {
		begin_run(reader, to);
		return;
	}
	if (run->effect == EFFECT_CALL) {
		reader->top = page_push(reader->page, top, FRAME_CALLED, from + run->length);
	} else if (run->effect == EFFECT_RETURN && top->address == to &&
		   top->kind == FRAME_CALLED) {
		reader->top = top->outer;
	} else if (run->effect != EFFECT_NONE) {
		struct crossing crossing = { reader->symbols,
					     reader->runs->modules,
					     reader->runs->views.at[reader->view].space,
					     run,
					     top,
					     to };
		struct change change = callers_cross(&crossing);

		if (!is_first_switch(reader, run, &change))
			change_stack(reader, change);
	}
	begin_run(reader, to);
}

static bool leads_to(struct reader *reader, uint64_t from, uint64_t to)
{
	return runs_lead_to(reader->runs, reader->view, from, to);
}

/* Whether the thread comes back from the kernel to where it was. A system call may restart. */
static bool goes_on_at(struct reader *reader, uint64_t to)
{
	uint64_t at = reader->reached;

	if (to == at || (to + SYSCALL_LENGTH == at && leads_to(reader, reader->start, to)))
		return true;
	if (reader->in_kernel && to == at + SYSCALL_LENGTH)
		return true;
	/* sysenter returns further on. */
	if (reader->in_kernel && !reader->runs->modules->is_32_bit)
		return false;
	return leads_to(reader, at, to);
}

static void enter_handler(struct reader *reader)
{
	uint64_t at = reader->in_kernel
			      ? runs_after_syscall(reader->runs, reader->view, reader->reached)
			      : 0;
	uint32_t number = find_run(reader, at ?: reader->reached);
	struct frame *frame;

	if (!at)
		number = runs_copy(reader->runs, number);
	add_run(reader, number)->interrupted = !at;
	frame = frame_new(frame_keep(reader->top), FRAME_SIGNAL, at, reader->top->depth + 1);
	change_stack(reader, (struct change){ .frame = frame });
	if (reader->interruptions.count == INTERRUPTIONS_MAX)
		reader->interruptions.count = 0;
	if (!at)
		list_add(&reader->interruptions, (struct interruption){ frame, number });
}

/* The handler whose frame is the top one returns to @to. */
static void place_signal(struct reader *reader, uint64_t to)
{
	while (reader->interruptions.count) {
		struct interruption last = reader->interruptions.at[--reader->interruptions.count];
		struct run *run = &reader->runs->all.at[last.run];

		if (last.frame != reader->top)
			continue;
		if (!runs_lead_to(reader->runs, run->view, run->start, to))
			return;
		run = &reader->runs->all.at[last.run];
		run->last = last.frame->address = to;
		run->interrupted = false;
		return;
	}
}

static bool is_function(struct reader *reader, uint64_t address)
{
	const struct dstrace_location *location = dstrace_symbols_find(
		reader->symbols, reader->runs->views.at[reader->view].space, address);

	return location && location->function && !location->function_offset && !location->part;
}

static void leave_handler(struct reader *reader, uint64_t syscall, uint64_t to)
{
	bool in_handler;

	add_run(reader, find_run(reader, syscall));
	in_handler = reader->top->kind == FRAME_SIGNAL;
	if (in_handler && !reader->top->address)
		place_signal(reader, to);
	if (!in_handler)
		change_stack(reader, callers_forget(reader->top));
	else /* Another signal may be waiting. */
		change_stack(reader, (struct change){ .pops = to == reader->top->address ||
							      !is_function(reader, to) });
}

static bool is_in_unknown_code(struct reader *reader)
{
	uint32_t number = find_run(reader, reader->reached);

	return reader->runs->all.at[number].effect == EFFECT_UNKNOWN;
}

static void leave_kernel(struct reader *reader, uint64_t to)
{
	uint64_t syscall;

	if (!reader->open) {
		begin_run(reader, to);
		return;
	}
	syscall = runs_sigreturn(reader->runs, reader->view, reader->start);
	if ((!syscall || to <= syscall) && goes_on_at(reader, to)) {
		reader->reached = to;
		reader->in_kernel = false;
		return;
	}
	if (syscall) {
		leave_handler(reader, syscall, to);
	} else if (is_in_unknown_code(reader)) {
		/* Without its code, this may be a signal or not. */
		take_branch(reader, reader->reached, to);
	} else {
		enter_handler(reader);
	}
	begin_run(reader, to);
}

static void take_unusual(struct reader *reader, const struct dstrace_branch *branch)
{
	bool from_kernel = branch->flags & DSTRACE_BRANCH_FROM_HIDDEN || is_kernel(branch->from);
	bool to_kernel = branch->flags & DSTRACE_BRANCH_TO_HIDDEN || is_kernel(branch->to);

	if (from_kernel || branch->flags & DSTRACE_BRANCH_FROM_OUTSIDE) {
		if (to_kernel)
			return;
		if (!from_kernel && reader->open)
			add_gap(reader, 0);
		leave_kernel(reader, branch->to);
		return;
	}
	if (!reader->open)
		begin_run(reader, branch->from);
	if (to_kernel) {
		reader->reached = branch->from;
		reader->in_kernel = true;
	} else {
		take_branch(reader, branch->from, branch->to);
	}
}

/* It tells exactly where the thread is. */
static void take_moment(struct reader *reader, const struct dstrace_moment *moment)
{
	uint64_t ip = moment->registers[DSTRACE_REG_IP];

	if (!(moment->register_mask & 1 << DSTRACE_REG_IP))
		return;
	if (moment->kind != DSTRACE_MOMENT_FAULT) {
		reader->moment = moment;
	} else if (reader->open && !reader->in_kernel && leads_to(reader, reader->reached, ip)) {
		reader->reached = ip;
		reader->in_kernel = true;
	}
}

/* BTS may have the way into the kernel after the moment. */
static bool runs_on(const struct dstrace_moment *moment, const struct dstrace_item *item)
{
	for (size_t i = 0; moment->kind != DSTRACE_MOMENT_FATAL && i < item->count; i++) {
		if (!(item->branches[i].flags & DSTRACE_BRANCH_TO_HIDDEN) &&
		    !is_kernel(item->branches[i].to))
			return true;
	}
	return false;
}

static void take_item(struct reader *reader, const struct dstrace_item *item)
{
	const struct program *program = reader->runs->modules->program;
	struct dstrace_view view;

	reader->items++;
	if (reader->fibers)
		fibers_feed(reader->fibers, item);
	reader->position = reader->branches;
	dstrace_cursor_view(reader->cursor, &view);
	reader->began_before |= view.position < program->begin;
	if (item->type == DSTRACE_ITEM_BRANCHES)
		reader->branches += item->count;
	if (view.position < program->begin || view.position >= program->end)
		return;
	if (item->type == DSTRACE_ITEM_GAP && dstrace_loss_info(item->loss)->lost_data)
		add_gap(reader, item->loss);
	if (item->type == DSTRACE_ITEM_MOMENT)
		take_moment(reader, item->moment);
	if (item->type != DSTRACE_ITEM_BRANCHES)
		return;
	if (reader->moment && runs_on(reader->moment, item))
		reader->moment = NULL;
	reader->view = runs_view(reader->runs, &view);
	for (size_t i = 0; i < item->count; i++) {
		const struct dstrace_branch *branch = &item->branches[i];

		reader->position++;
		if (branch->flags || !reader->open || (branch->from | branch->to) >> 63)
			take_unusual(reader, branch);
		else
			take_branch(reader, branch->from, branch->to);
	}
}

/* What follows the system call that ends a thread may be the next function. */
static bool has_left_function(struct reader *reader)
{
	uint64_t end = reader->reached, call = end - SYSCALL_LENGTH;

	return leads_to(reader, reader->start, call) &&
	       runs_after_syscall(reader->runs, reader->view, call) == end &&
	       is_function(reader, end);
}

/* A trace has branches, and the thread went on after the last. */
static void find_end(struct reader *reader)
{
	const struct program *program = reader->runs->modules->program;
	uint64_t last = reader->moment ? reader->moment->registers[DSTRACE_REG_IP] : 0;
	bool known;

	if (!reader->moment && program->end == UINT64_MAX)
		last = dstrace_cursor_last_address(reader->cursor);
	/* A call through a null pointer ends at 0. */
	known = last || reader->moment;
	if (reader->open && known && leads_to(reader, reader->reached, last)) {
		reader->reached = last;
		reader->ends_exactly = true;
	} else if (reader->after_gap && known && last == reader->reached) {
		reader->ends_exactly = true;
	} else if (reader->moment && reader->moment->kind == DSTRACE_MOMENT_FATAL) {
		struct dstrace_view view = program_view(program, 0);

		add_gap(reader, DSTRACE_LOSS_MISMATCH);
		reader->view = runs_view(reader->runs, &view);
		begin_run(reader, last);
		reader->ends_exactly = true;
	} else if (reader->open && reader->in_kernel) {
		if (program->end == UINT64_MAX)
			reader->reached =
				runs_after_syscall(reader->runs, reader->view, reader->reached);
		reader->ends_exactly = true;
	}
	if (reader->open && !reader->moment && has_left_function(reader))
		reader->reached -= SYSCALL_LENGTH;
	cut_run(reader);
}

void reader_close(struct reader *reader)
{
	dstrace_cursor_close(reader->cursor);
	fibers_close(reader->fibers);
	reader->fibers = NULL;
	free(reader->page);
	free(reader->interruptions.at);
	reader->cursor = NULL;
	reader->page = NULL;
	reader->interruptions = (typeof(reader->interruptions)){ 0 };
}

static int open_reader(struct reader *reader, struct dstrace_error *error)
{
	const struct dstrace_cursor_options options = options_of(reader);

	reader->page = must(calloc(1, sizeof(*reader->page)));
	reader->top = frame_new(NULL, FRAME_UNKNOWN, 0, 0);
	begin_chunk(reader);
	return dstrace_cursor_open(reader->runs->modules->program->trace, &options, &reader->cursor,
				   error);
}

bool reader_go_on(struct reader *reader)
{
	struct dstrace_error error;
	const struct dstrace_item *item = NULL;
	int found;

	error.size = sizeof(error);
	found = reader->page ? 0 : open_reader(reader, &error);
	if (!found)
		found = dstrace_cursor_next(reader->cursor, &item, &error);
	if (found > 0 && item) {
		take_item(reader, item);
		return true;
	}
	if (found < 0)
		cli_warn_once(NULL, error.message);
	if (reader->cursor)
		find_end(reader);
	if (reader->page->count)
		end_chunk(reader);
	reader_close(reader);
	return false;
}
