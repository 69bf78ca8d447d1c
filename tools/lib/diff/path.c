// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * A return from the kernel to a place that the thread could not have reached by
 * itself begins a signal handler. What follows is held back, and dropped if the
 * handler returns. One that does not, as after siglongjmp() or an exec, has
 * changed the thread's course, so its branches are let through.
 */
#include "diff/path.h"
#include "base/error.h"
#include "base/loss.h"
#include "calls/start.h"

#define LONGEST_HANDLER 65536 /* in hops */

int scope_open(struct diff_scope *scope, struct dstrace_error *error)
{
	const struct dstrace_trace *trace = scope->run.trace;
	const struct object *subject;
	int err = subject_find(trace, scope->files->options->object, &subject, error);

	if (err)
		return err;
	scope->code = code_open(&trace->machine, trace->records.fd);
	scope->blocks = blocks_open(scope->code);
	if (!scope->code || !scope->blocks ||
	    !files_set_subject(scope->files, scope->side, subject))
		return dstrace_no_memory(error);
	return 0;
}

void scope_close(struct diff_scope *scope)
{
	free(scope->blocks);
	code_close(scope->code);
}

const struct block *scope_block(const struct diff_scope *scope, const struct dstrace_space *space,
				uint64_t address)
{
	const struct code_view view = { .space = space };
	unsigned int bits = address >> 32 ? 64 : code_bits(scope->code, &view, address);

	return blocks_find(scope->blocks, &view, address,
			   bits ?: scope->files->subjects[scope->side]->bits ?: 64);
}

bool scope_leads_to(const struct diff_scope *scope, const struct dstrace_space *space,
		    uint64_t start, uint64_t end, bool unknown)
{
	while (start < end) {
		const struct block *block = scope_block(scope, space, start);

		if (!block || block->end == BLOCK_NO_CODE)
			return unknown;
		if (block->last >= end)
			return true;
		if (!block_may_go_on(block))
			return false;
		start = block->next;
	}
	return start == end;
}

static void let_oldest_through(struct path *path)
{
	memmove(path->interruptions, path->interruptions + 1,
		--path->depth * sizeof(*path->interruptions));
}

static void resume(struct path *path, const struct dstrace_space *space, uint64_t to)
{
	if (!path->address || scope_leads_to(path->scope, space, path->address, to, !path->depth))
		return;
	for (size_t i = path->depth; i--;) {
		const struct interruption *at = &path->interruptions[i];

		if (scope_leads_to(path->scope, at->space, at->address, to, false)) {
			path->queue.count = at->hops;
			path->depth = i;
			path->past.handlers++;
			return;
		}
	}
	if (path->depth == ARRAY_SIZE(path->interruptions))
		let_oldest_through(path);
	path->interruptions[path->depth++] =
		(struct interruption){ path->address, space, path->queue.count };
}

/* False if there is no memory. */
static bool look_up_page(struct diff_scope *scope, const struct dstrace_space *space,
			 uint64_t address, struct recent_page *page)
{
	const struct dstrace_space *mapping = space_find(space, address);
	uint64_t start = address - address % CODE_PAGE_SIZE;

	*page = (struct recent_page){
		.space = space,
		.page = start,
		.file = files_find(scope->files, scope->side, mapping ? mapping->object : NULL),
		/* ASLR moves whole pages. */
		.base = mapping ? mapping->start - mapping->offset : start,
	};
	/* A page with more than one mapping is looked up each time. */
	if (space_find(space, start) != mapping ||
	    space_find(space, start + CODE_PAGE_SIZE - 1) != mapping)
		page->page = 1;
	return page->file;
}

static inline bool find_place(struct diff_scope *scope, const struct dstrace_space *space,
			      uint64_t address, struct place *place)
{
	struct recent_page *page = &scope->pages[address / CODE_PAGE_SIZE % RECENT_PAGES];

	if ((!page->file || page->page != address - address % CODE_PAGE_SIZE ||
	     page->space != space) &&
	    !look_up_page(scope, space, address, page))
		return false;
	*place = (struct place){ page->file, address - page->base, address };
	return true;
}

static bool is_wanted(const struct diff_files *files, const struct place *from,
		      const struct place *to)
{
	if (is_compared_source(files, from))
		return true;
	return is_compared(to) && !(is_stub(files, to) && from->file == to->file);
}

/* At the thread's first branch in user mode. */
static void begin_path(struct path *path, const struct dstrace_item *item, uint64_t address)
{
	const struct dstrace_diff_run *run = &path->scope->run;

	path->begun = true;
	if (!item->thread->overwritten && !was_traced_from_start(run->symbols, item, address))
		path->past.doubts |= DSTRACE_DIFF_JOINED_LATE;
	if (run->trace->hardware.filtered)
		path->past.doubts |= DSTRACE_DIFF_FILTERED;
}

static bool take_branches(struct path *path, const struct dstrace_item *item)
{
	struct diff_scope *scope = path->scope;

	for (size_t i = 0; i < item->count; i++) {
		const struct dstrace_branch *branch = &item->branches[i];
		struct place from, to;

		if (branch_enters_kernel(branch))
			continue;
		if (!path->begun)
			begin_path(path, item, branch->to);
		if (!find_place(scope, item->space, branch->to, &to))
			return false;
		if (!branch_resumes(branch)) {
			if (!find_place(scope, item->space, branch->from, &from))
				return false;
			from.file->ran = true;
			if (is_wanted(scope->files, &from, &to) &&
			    !array_add(&path->queue,
				       ((struct hop){ from, to, item->space, path->past })))
				return false;
		} else if (!(branch->flags & DSTRACE_BRANCH_FROM_OUTSIDE)) {
			resume(path, item->space, to.address);
		}
		/* A wild jump runs nothing. */
		to.file->ran |= to.file->object != NULL;
		path->address = to.address;
	}
	return true;
}

static void note_item(struct path *path, const struct dstrace_item *item)
{
	path->past.time = item->time;
	path->past.thread_name = item->thread_name;
	if (item->type == DSTRACE_ITEM_GAP && loss_lost_data(item->loss)) {
		path->past.gaps++;
		path->address = 0;
		path->depth = 0;
	}
	if (item->mappings_lost)
		path->past.doubts |= DSTRACE_DIFF_MAPPINGS_LOST;
}

static void drop_given_hops(struct path *path)
{
	if (!path->head)
		return;
	path->queue.count -= path->head;
	memmove(path->queue.at, path->queue.at + path->head,
		path->queue.count * sizeof(struct hop));
	for (size_t i = 0; i < path->depth; i++)
		path->interruptions[i].hops -= path->head;
	path->head = 0;
}

static int read_item(struct path *path, struct dstrace_error *error)
{
	const struct dstrace_diff_options *options = path->scope->files->options;
	const struct dstrace_item *item;
	int result = dstrace_cursor_next(path->cursor, &item, error);

	if (result <= 0) {
		dstrace_cursor_close(path->cursor);
		path->cursor = NULL;
		path->depth = 0;
		return result;
	}
	if (options->progress)
		options->progress(options->context, path->cursor);
	drop_given_hops(path);
	note_item(path, item);
	if (item->type == DSTRACE_ITEM_BRANCHES && !take_branches(path, item))
		return dstrace_no_memory(error);
	while (path->depth && path->queue.count - path->interruptions[0].hops > LONGEST_HANDLER)
		let_oldest_through(path);
	return 0;
}

int path_open(struct path *path, struct diff_scope *scope, const struct dstrace_thread *thread,
	      struct dstrace_error *error)
{
	const struct dstrace_cursor_options options = { .size = sizeof(options), .thread = thread };

	*path = (struct path){ .scope = scope, .thread = thread, .past.thread_name = "" };
	return thread ? dstrace_cursor_open(scope->run.trace, &options, &path->cursor, error) : 0;
}

int path_next(struct path *path, const struct hop **hop, struct dstrace_error *error)
{
	int err;

	*hop = NULL;
	while (path->head == (path->depth ? path->interruptions[0].hops : path->queue.count)) {
		if (!path->cursor)
			return 0;
		err = read_item(path, error);
		if (err)
			return err;
	}
	*hop = &path->queue.at[path->head++];
	return 0;
}

void path_close(struct path *path)
{
	dstrace_cursor_close(path->cursor);
	free(path->queue.at);
}
