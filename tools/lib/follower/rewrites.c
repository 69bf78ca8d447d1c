// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * With no module a write to code is found only afterwards. But the trace is also sent afterwards,
 * so the page can be put in doubt first. Its new version follows when every thread has handed over
 * what it ran before the copy was taken.
 *
 * The kernel's soft-dirty bits show a write even if it was undone. Comparing the contents finds the
 * changes that they miss: those made by another process, or just as the bits were cleared.
 */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>
#include <zlib.h>

#include "base/procfs.h"
#include "follower/report.h"
#include "follower/rewrites.h"

#define PAGE_SOFT_DIRTY (1ULL << 55)
#define PAGE_OF_FILE	(1ULL << 61)
#define PAGE_SWAPPED	(1ULL << 62)
#define PAGE_PRESENT	(1ULL << 63)

#define ENTRIES_AT_ONCE 4096

/* Clearing the bits walks all of a process's memory. It may take this part of the time. */
#define CLEARING_SHARE 20

struct look {
	struct task *task;
	struct watched *watched;
	bool found_dirty;
};

typedef void entry_visitor(struct look *look, const struct watched_span *span, uint64_t address,
			   uint64_t entry);

static void visit_entries(struct look *look, const struct watched_span *span, entry_visitor *visit)
{
	static uint64_t entries[ENTRIES_AT_ONCE];
	uint64_t end = MIN(span->end, span->start + MOST_CODE_OF_A_MAPPING);

	for (uint64_t at = span->start; at < end;) {
		size_t count = MIN(ENTRIES_AT_ONCE, (end - at) / CODE_PAGE_SIZE);
		ssize_t size = pread(look->watched->pagemap, entries, count * sizeof(*entries),
				     at / CODE_PAGE_SIZE * sizeof(*entries));

		if (size <= 0)
			return;
		for (size_t i = 0; i < size / sizeof(*entries); i++, at += CODE_PAGE_SIZE) {
			if (entries[i] & (PAGE_PRESENT | PAGE_SWAPPED))
				visit(look, span, at, entries[i]);
		}
	}
}

static struct watched_page *doubt(struct look *look, uint64_t address)
{
	struct watched_page *page = table_get(&look->watched->pages, address);

	if (!page) {
		page = need(calloc(1, sizeof(*page)));
		page->address = address;
		need(table_put(&look->watched->pages, address, page) ? page : NULL);
	}
	if (!page->in_doubt)
		report_change(look->task, DSTRACE_CODE_DOUBT, address, NULL);
	page->in_doubt = true;
	page->known_since = 0;
	free(page->bytes);
	page->bytes = NULL;
	return page;
}

static void look_at_code(struct look *look, const struct watched_span *span, uint64_t address,
			 uint64_t entry)
{
	struct watched_page *page = table_get(&look->watched->pages, address);

	if (span->kind == SPAN_PRIVATE && (entry & PAGE_OF_FILE))
		return;
	look->watched->has_dirty_bits |= entry & PAGE_SOFT_DIRTY;
	if (!page || !page->seen || (page->in_doubt && !page->known_since) ||
	    (entry & PAGE_SOFT_DIRTY)) {
		page = doubt(look, address);
		look->found_dirty = true;
	}
	page->seen = look->watched->looks;
}

static void doubt_through_alias(struct look *look, const struct watched_span *alias,
				uint64_t address)
{
	for (size_t i = 0; i < look->watched->spans.count; i++) {
		const struct watched_span *code = &look->watched->spans.at[i];
		uint64_t there = code->base + (address - alias->base);

		if (code->kind == SPAN_SHARED && code->inode == alias->inode &&
		    there >= code->start && there < code->end &&
		    table_get(&look->watched->pages, there)) {
			doubt(look, there);
			look->found_dirty = true;
		}
	}
}

static void look_at_alias(struct look *look, const struct watched_span *span, uint64_t address,
			  uint64_t entry)
{
	if (entry & PAGE_SOFT_DIRTY)
		doubt_through_alias(look, span, address);
}

static bool has_shared_code(const struct watched *watched, uint64_t inode)
{
	for (size_t i = 0; i < watched->spans.count; i++) {
		if (watched->spans.at[i].kind == SPAN_SHARED && watched->spans.at[i].inode == inode)
			return true;
	}
	return false;
}

static bool is_shared(const struct watched *watched, uint64_t address)
{
	for (size_t i = 0; i < watched->spans.count; i++) {
		const struct watched_span *span = &watched->spans.at[i];

		if (address >= span->start && address < span->end)
			return span->kind == SPAN_SHARED;
	}
	return false;
}

/* False if it is too soon. */
static bool clear_dirty_bits(struct look *look)
{
	uint64_t began = clock_now();

	if (began < look->watched->next_clearing)
		return false;
	clear_soft_dirty(look->task->tid);
	look->watched->next_clearing = began + CLEARING_SHARE * (clock_now() - began);
	return true;
}

static void compare(struct look *look, struct watched_page *page)
{
	char bytes[CODE_PAGE_SIZE];
	uint32_t checksum;

	if (pread(look->watched->memory, bytes, sizeof(bytes), page->address) != sizeof(bytes)) {
		doubt(look, page->address);
		return;
	}
	checksum = crc32(0, (const Bytef *)bytes, sizeof(bytes));
	if (checksum != page->checksum)
		doubt(look, page->address);
	page->checksum = checksum;
	if (page->in_doubt && !page->known_since) {
		page->bytes = memcpy(need(malloc(sizeof(bytes))), bytes, sizeof(bytes));
		page->known_since = clock_now();
	}
}

static struct look begin_look(struct task *task)
{
	struct watched *watched = &task->process->watched;

	/* After an exec these still belong to the old program, and find all its pages gone. */
	if (!watched->is_open) {
		watched->memory = open_memory(task->tid, O_RDONLY);
		watched->pagemap = open_pagemap(task->tid);
		watched->is_open = true;
	}
	return (struct look){ task, watched, false };
}

static void look_at_process(struct task *task)
{
	struct look look = begin_look(task);
	struct watched *watched = look.watched;
	bool cleared;

	watched->looks++;
	for (size_t i = 0; i < watched->spans.count; i++) {
		const struct watched_span *span = &watched->spans.at[i];

		if (span->kind != SPAN_ALIAS)
			visit_entries(&look, span, look_at_code);
		else if (has_shared_code(watched, span->inode))
			visit_entries(&look, span, look_at_alias);
	}
	cleared = look.found_dirty && clear_dirty_bits(&look);
	for (size_t i = 0; i < watched->pages.room; i++) {
		struct watched_page *page = watched->pages.slots[i].value;

		if (!page)
			continue;
		if (page->seen == watched->looks) {
			if (cleared || !watched->has_dirty_bits ||
			    is_shared(watched, page->address))
				compare(&look, page);
		} else if (page->seen || !page->known_since) {
			doubt(&look, page->address)->known_since = clock_now();
			page->seen = 0;
		}
	}
}

/* The one task of each process that stands for it. */
static bool speaks_for_process(struct task *task, uint64_t round)
{
	if (!task->id || !task->process || task->process->round == round)
		return false;
	task->process->round = round;
	return true;
}

static uint64_t rounds;

void rewrites_look(void)
{
	rounds++;
	for (size_t i = 0; saves_code() && i < follower.tasks.count; i++) {
		if (speaks_for_process(follower.tasks.at[i], rounds))
			look_at_process(follower.tasks.at[i]);
	}
}

/* The task has run on, so the mapping may have been written to, and may even have gone again. */
void rewrites_map(struct task *task, const struct dstrace_writer_mapping *mapping)
{
	struct watched *watched = &task->process->watched;
	struct watched_span span;
	struct look look;

	if (!saves_code())
		return;
	need(watched_map(watched, mapping) ? watched : NULL);
	if (!task->id || !watched->spans.count ||
	    watched->spans.at[watched->spans.count - 1].start != mapping->start)
		return;
	span = watched->spans.at[watched->spans.count - 1];
	look = begin_look(task);
	watched->looks += !watched->looks;
	if (span.kind != SPAN_ALIAS)
		visit_entries(&look, &span, look_at_code);
	if (span.kind == SPAN_ALIAS ? !has_shared_code(watched, span.inode)
				    : mapping_is_fileless(mapping) || !(mapping->prot & PROT_WRITE))
		return;
	for (uint64_t at = span.start; at < MIN(span.end, span.start + MOST_CODE_OF_A_MAPPING);
	     at += CODE_PAGE_SIZE) {
		if (span.kind == SPAN_ALIAS)
			doubt_through_alias(&look, &span, at);
		else
			doubt(&look, at);
	}
}

/* Until when all that the process has run has been sent. */
static uint64_t sent_until(const struct process *process, uint64_t time)
{
	uint64_t until = UINT64_MAX;

	for (size_t i = 0; i < follower.tasks.count; i++) {
		const struct task *task = follower.tasks.at[i];

		if (task->process == process && task->id && !task->waits && !task->muted)
			until = MIN(until, task->on_cpu ? task->sent_until : time);
	}
	return until;
}

static void settle_process(const struct task *task, uint64_t time)
{
	struct table *pages = &task->process->watched.pages;
	uint64_t until = pages->count ? sent_until(task->process, time) : 0;
	ARRAY(struct watched_page *) gone = { 0 };

	for (size_t i = 0; i < pages->room; i++) {
		struct watched_page *page = pages->slots[i].value;

		if (!page || !page->known_since || page->known_since > until)
			continue;
		report_change(task, page->bytes ? DSTRACE_CODE_COPY : DSTRACE_CODE_GONE,
			      page->address, page->bytes);
		if (!page->bytes)
			need(array_add(&gone, page) ? page : NULL);
		free(page->bytes);
		page->bytes = NULL;
		page->in_doubt = false;
		page->known_since = 0;
	}
	for (size_t i = 0; i < gone.count; i++)
		free(table_take(pages, gone.at[i]->address));
	free(gone.at);
}

void rewrites_settle(uint64_t time)
{
	rounds++;
	for (size_t i = 0; saves_code() && i < follower.tasks.count; i++) {
		if (speaks_for_process(follower.tasks.at[i], rounds))
			settle_process(follower.tasks.at[i], time);
	}
}
