// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * A return from the kernel to a place that the thread could not have reached by
 * itself begins a signal handler. What follows is held back, and dropped if the
 * handler returns. One that does not, as after siglongjmp() or an exec, has
 * changed the thread's course, so its branches are let through.
 */
#include <gelf.h>

#include "base/error.h"
#include "diff/path.h"
#include "model/object_file.h"

#define LONGEST_HANDLER 65536 /* in hops */

/* The PLT's path depends on which thread binds a function first, and on the CPU. */
static void find_plt(struct diff_scope *scope, Elf *elf)
{
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		const char *name = gelf_getshdr(section, &header)
					   ? elf_strptr(elf, names, header.sh_name)
					   : NULL;

		if (!name || strncmp(name, ".plt", strlen(".plt")) != 0) {
			if (scope->plt_end)
				return;
			continue;
		}
		if (!scope->plt_end)
			scope->plt_start = header.sh_offset;
		scope->plt_end = header.sh_offset + header.sh_size;
	}
}

int scope_open(struct diff_scope *scope, const struct dstrace_diff_options *options,
	       struct dstrace_error *error)
{
	const struct dstrace_trace *trace = scope->run.trace;
	int err = subject_find(trace, options->object, &scope->object, error);
	struct object_file file = { 0 };

	if (err)
		return err;
	scope->low_bits = 64;
	/* Offsets can be compared without the file, and naming them warns of its absence. */
	if (!object_file_open(&file, scope->object, &trace->machine, NULL)) {
		if (gelf_getclass(file.elf) == ELFCLASS32)
			scope->low_bits = 32;
		find_plt(scope, file.elf);
		object_file_close(&file);
	}
	scope->options = options;
	scope->code = code_open(&trace->machine, trace->records.fd);
	scope->blocks = blocks_open(scope->code);
	return scope->code && scope->blocks ? 0 : dstrace_no_memory(error);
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

	return blocks_find(scope->blocks, &view, address, address >> 32 ? 64 : scope->low_bits);
}

/* Whether @end lies in the straight code from @start; or @unknown if that code is missing. */
static bool leads_to(const struct diff_scope *scope, const struct dstrace_space *space,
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
	if (!path->address || leads_to(path->scope, space, path->address, to, !path->depth))
		return;
	for (size_t i = path->depth; i--;) {
		const struct interruption *at = &path->interruptions[i];

		if (leads_to(path->scope, at->space, at->address, to, false)) {
			path->queue.count = at->hops;
			path->depth = i;
			path->handlers++;
			return;
		}
	}
	if (path->depth == ARRAY_SIZE(path->interruptions))
		let_oldest_through(path);
	path->interruptions[path->depth++] =
		(struct interruption){ path->address, space, path->queue.count };
}

static struct place place_of(const struct dstrace_space *space, uint64_t address)
{
	const struct dstrace_space *mapping = space_find(space, address);

	if (!mapping)
		return (struct place){ .address = address };
	return (struct place){ mapping->object, mapping->offset + (address - mapping->start),
			       address };
}

static bool is_wanted(const struct diff_scope *scope, const struct hop *hop)
{
	if (scope->options->all)
		return true;
	if (hop->from.object != scope->object)
		return hop->to.object == scope->object;
	return hop->from.offset < scope->plt_start || hop->from.offset >= scope->plt_end;
}

static bool take_branches(struct path *path, const struct dstrace_item *item)
{
	for (size_t i = 0; i < item->count; i++) {
		const struct dstrace_branch *branch = &item->branches[i];
		struct hop hop = { .space = item->space,
				   .time = item->time,
				   .gaps = path->gaps,
				   .handlers = path->handlers };

		if (branch_enters_kernel(branch))
			continue;
		if (!branch_resumes(branch)) {
			hop.from = place_of(item->space, branch->from);
			hop.to = place_of(item->space, branch->to);
			if (is_wanted(path->scope, &hop) && !array_add(&path->queue, hop))
				return false;
		} else if (!(branch->flags & DSTRACE_BRANCH_FROM_OUTSIDE)) {
			resume(path, item->space, branch->to);
		}
		path->address = branch->to;
	}
	return true;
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
	const struct dstrace_diff_options *options = path->scope->options;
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
	path->time = item->time;
	if (item->type == DSTRACE_ITEM_GAP) {
		path->gaps++;
		path->address = 0;
		path->depth = 0;
	} else if (item->type == DSTRACE_ITEM_BRANCHES && !take_branches(path, item)) {
		return dstrace_no_memory(error);
	}
	while (path->depth && path->queue.count - path->interruptions[0].hops > LONGEST_HANDLER)
		let_oldest_through(path);
	return 0;
}

int path_open(struct path *path, const struct diff_scope *scope,
	      const struct dstrace_thread *thread, struct dstrace_error *error)
{
	const struct dstrace_cursor_options options = { .size = sizeof(options), .thread = thread };

	*path = (struct path){ .scope = scope };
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
