// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/param.h>

#include "base/guest.h"
#include "base/libc.h"
#include "base/log.h"
#include "base/notes.h"
#include "base/thread.h"
#include "cache/log.h"
#include "cache/versions.h"
#include "cache/zones.h"

#define PATIENCE_NS   2000000000ULL
#define MOST_REPEATED 256

/* Compares what both have of the bytes at @start, and of @page. */
static bool agrees(const struct page *page, uint64_t start, size_t size, const uint8_t *bytes)
{
	uint64_t first = MAX(start, page->address), end = MIN(start + size, page->address + PAGE);

	return page->has_version && (first >= end || !memcmp(page->copy + first % PAGE,
							     bytes + (first - start), end - first));
}

bool versions_hold(const struct fragment *fragment)
{
	uint8_t bytes[MOST_DISTANCE];

	if (!guest_read(bytes, fragment->start, fragment->size))
		return false;
	for (uint64_t at = page_down(fragment->start); at < fragment->start + fragment->size;
	     at += PAGE) {
		if (!page_find(at) ||
		    !agrees(page_find(at), fragment->start, fragment->size, bytes))
			return false;
	}
	return true;
}

/*
 * A thread whose last event led to a fragment is running that, and its next event must come before
 * the new version. False if it takes too long, as when the thread is stopped.
 */
static bool wait_for_runners(const struct thread *self, const struct fragment *fragment)
{
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	for_each_thread(thread) {
		uint64_t since = 0;

		while (thread != self && shared_load(&thread->inside) && thread_is_traced(thread) &&
		       event_address(*journal_event(thread, 1)) == fragment->start) {
			since = since ?: now_ns();
			if (now_ns() - since > PATIENCE_NS)
				return false;
			sys(sched_yield);
		}
	}
	return true;
}

static void log_code(struct thread *thread, struct code_record *record, enum dstrace_code_kind kind)
{
	record->kind = kind;
	log_change_locked(thread, LOG_CODE_CHANGE, &record->header, code_change_size(kind));
}

/* Ends those fragments of @home that the new version of @page contradicts. */
static bool end_changed(struct thread *thread, const struct page *home, const struct page *page,
			struct code_record *record)
{
	for_each_fragment(fragment, home) {
		uint64_t first = MAX(fragment->start, page->address);
		uint64_t end = MIN(fragment->start + fragment->size, page->address + PAGE);

		if (fragment->life == FRAGMENT_DEAD || first >= end ||
		    agrees(page, first, end - first, (uint8_t *)record->bytes + first % PAGE))
			continue;
		if (!fragment_set_life(fragment, FRAGMENT_DEAD))
			return false;
		if (!wait_for_runners(thread, fragment))
			log_code(thread, record, DSTRACE_CODE_DOUBT);
	}
	return true;
}

static bool save_page(struct thread *thread, struct page *page, const struct block *block)
{
	uint64_t first = MAX(block->start, page->address);
	uint64_t end = MIN(block->start + block->size, page->address + PAGE);
	struct code_record record = { .address = page->address, .length = PAGE };

	/* What is about to run counts, should another thread have changed it again. */
	guest_read(record.bytes, page->address, PAGE);
	memcpy(record.bytes + first % PAGE, block->bytes + (first - block->start), end - first);
	if (!end_changed(thread, page, page, &record) ||
	    !end_changed(thread, page_find(page->address - PAGE), page, &record))
		return false;
	page->copy = memcpy(page->copy ?: zone_take(&zones[ZONE_COPIES], PAGE), record.bytes, PAGE);
	page->has_version = true;
	log_code(thread, &record, DSTRACE_CODE_COPY);
	return true;
}

bool versions_save(struct thread *thread, const struct block *block)
{
	for (uint64_t at = page_down(block->start); at < block->start + block->size; at += PAGE) {
		struct page *page = page_get(at);

		if (!agrees(page, block->start, block->size, block->bytes) &&
		    !save_page(thread, page, block))
			return false;
	}
	return true;
}

static bool repeat_page(struct page *page, void *context)
{
	const struct thread *thread = context;
	struct code_record record;

	if (!page->has_version)
		return true;
	record.address = page->address;
	record.length = PAGE;
	record.kind = DSTRACE_CODE_COPY;
	memcpy(record.bytes, page->copy, PAGE);
	tracer_log(space.pool, thread->tracer, LOG_CODE_CHANGE, &record.header, sizeof(record));
	return true;
}

bool versions_repeat(struct thread *thread)
{
	size_t count = zone_used(&zones[ZONE_COPIES]) / PAGE;

	return !count ||
	       (count <= MOST_REPEATED && pages_visit(0, UINT64_MAX, repeat_page, thread));
}
