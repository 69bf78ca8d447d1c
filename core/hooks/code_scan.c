// SPDX-License-Identifier: GPL-2.0
/*
 * A copy is true from the moment that it is sent, because of the order of these steps:
 *
 *	protect the page	from now on, a write opens a window
 *	copy it
 *	mark the traces		what has run so far is dated before the copy
 *	send it			unless a window has opened; that one will send it
 *
 * The watch keeps a hash of each page that the reader has. So a page is sent again only if it has
 * changed or was in doubt, however often the kernel reports the mapping around it.
 */
#include <linux/highmem.h>
#include <linux/once.h>
#include <linux/random.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/siphash.h>
#include <linux/slab.h>

#include "core/hooks/code_pages.h"
#include "core/hooks/code_scan.h"
#include "core/hooks/code_views.h"

/* In place of a hash: the reader has something for this page, and it may be out of date. */
#define STALE		xa_mk_value(0)
/* Likewise: it could change unseen, and the reader has been told to doubt it. */
#define UNWATCHED	xa_mk_value(2)

struct scan {
	struct dstrace_watch *watch;
	const struct dstrace_change *change;
	struct page *copy;		/* for the next page, or NULL */
	bool marked;			/* the traces, since the chunk was protected */
	struct dstrace_chunk chunk;
};

static void *hash_of(const void *bytes)
{
	static siphash_key_t key;

	get_random_once(&key, sizeof(key));
	return xa_mk_value(((unsigned long)siphash(bytes, PAGE_SIZE, &key) >> 1) | 1);
}

/* With the watch's lock held. Such a window will deal with its pages when it closes. */
static bool stays_in_doubt(const struct dstrace_window *window)
{
	return window->change.doubted && window->state != DSTRACE_WINDOW_FREE &&
	       window->state != DSTRACE_WINDOW_CLOSING;
}

/* A page must stay writable until its writer has had its turn. */
static void spare_open_pages(struct scan *scan)
{
	struct dstrace_chunk *chunk = &scan->chunk;
	struct dstrace_watch *watch = scan->watch;
	struct dstrace_window *other;

	raw_spin_lock_irq(&watch->lock);
	for (other = watch->windows; other < watch->windows + DSTRACE_WINDOWS; other++) {
		unsigned long start = max(other->change.core.start, chunk->start);
		unsigned long end = min(other->change.core.end, chunk->end);

		if (stays_in_doubt(other) && start < end && other->change.mm == scan->change->mm &&
		    other->change.shift == scan->change->shift)
			bitmap_set(chunk->spared, (start - chunk->start) >> PAGE_SHIFT,
				   (end - start) >> PAGE_SHIFT);
	}
	raw_spin_unlock_irq(&watch->lock);
}

static bool is_left_to_another(const struct dstrace_watch *watch, unsigned long address)
{
	const struct dstrace_window *other;

	for (other = watch->windows; other < watch->windows + DSTRACE_WINDOWS; other++)
		if (stays_in_doubt(other) && dstrace_span_has(other->change.core, address))
			return true;
	return false;
}

/* Returns 0, -EBUSY if the page is in doubt again, or -ENOSPC. */
static int send(struct scan *scan, enum dstrace_code_kind kind, unsigned long address,
		struct page *page)
{
	struct dstrace_span span = { address, address + PAGE_SIZE };
	struct dstrace_watch *watch = scan->watch;
	int err = -EBUSY;

	if (!scan->marked)
		dstrace_watch_mark(watch);
	scan->marked = true;
	raw_spin_lock_irq(&watch->lock);
	if (!is_left_to_another(watch, address))
		err = dstrace_watch_send(watch, kind, span, page) ? 0 : -ENOSPC;
	raw_spin_unlock_irq(&watch->lock);
	return err;
}

/* The notifier is needed from the first page on, and most processes never have one. */
static int remember(struct dstrace_watch *watch, unsigned long address, void *hash)
{
	int err = watch->notified ? 0 : mmu_notifier_register(&watch->notifier, watch->mm);

	if (err)
		return err;
	watch->notified = true;
	return xa_err(xa_store(&watch->hashes, address >> PAGE_SHIFT, hash, GFP_KERNEL_ACCOUNT));
}

/* A device writes to a pinned page with no fault. */
static bool can_vouch_for(struct scan *scan, unsigned int index, unsigned long address)
{
	return scan->watch->may_copy &&
	       !folio_maybe_dma_pinned(page_folio(scan->chunk.pages[index])) &&
	       (!test_bit(index, scan->chunk.shared) || dstrace_is_viewed(scan->watch, address));
}

static int copy_page_of(struct scan *scan, unsigned int index, void *known, bool doubted)
{
	unsigned long address = scan->chunk.start + index * PAGE_SIZE;
	struct page *page = scan->chunk.pages[index];
	const void *bytes;
	void *hash;
	int err;

	if (!can_vouch_for(scan, index, address))
		return known == UNWATCHED ? 0 : send(scan, DSTRACE_CODE_DOUBT, address, NULL) ?:
						remember(scan->watch, address, UNWATCHED);
	if (!scan->copy)
		scan->copy = alloc_page(GFP_KERNEL | __GFP_NOWARN);
	if (!scan->copy)
		return -ENOMEM;
	copy_highpage(scan->copy, page);
	bytes = page_address(scan->copy);
	hash = hash_of(bytes);
	if (hash == known && !doubted)
		return 0;
	/* A huge page comes with 511 blank ones. */
	if (!known && !test_bit(index, scan->chunk.over_file) && !memchr_inv(bytes, 0, PAGE_SIZE))
		return remember(scan->watch, address, hash);

	err = remember(scan->watch, address, STALE) ?:
	      send(scan, DSTRACE_CODE_COPY, address, scan->copy);
	if (err)
		return err;
	put_page(scan->copy);
	scan->copy = NULL;
	return remember(scan->watch, address, hash);
}

static int scan_page(struct scan *scan, unsigned int index)
{
	unsigned long address = scan->chunk.start + index * PAGE_SIZE;
	void *known = xa_load(&scan->watch->hashes, address >> PAGE_SHIFT);
	struct dstrace_span core = scan->change->core;
	bool in_core = dstrace_span_has(core, address);
	bool doubted = in_core && scan->change->doubted;
	/* The doubt of a single page makes the reader keep track of it. */
	bool told = known || (doubted && core.end - core.start == PAGE_SIZE);
	int err;

	if (test_bit(index, scan->chunk.spared))
		return 0;
	if (scan->chunk.pages[index]) {
		if (in_core || !known || known == STALE || known == UNWATCHED ||
		    test_bit(index, scan->chunk.written))
			return copy_page_of(scan, index, known, doubted);
		return 0;
	}
	if (!in_core || !told)
		return 0;
	/* A page that is being moved comes back with no fault. */
	if (scan->change->brief && test_bit(index, scan->chunk.absent))
		return -EAGAIN;
	/* It cannot run without a fault, which will have it copied. */
	if (test_bit(index, scan->chunk.absent) || test_bit(index, scan->chunk.shared))
		return remember(scan->watch, address, STALE);
	err = send(scan, DSTRACE_CODE_GONE, address, NULL);
	if (!err)
		xa_erase(&scan->watch->hashes, address >> PAGE_SHIFT);
	return err;
}

/* Returns how far it got. */
static unsigned long scan_chunk(struct scan *scan, unsigned long start, unsigned long end)
{
	struct dstrace_chunk *chunk = &scan->chunk;
	struct mm_struct *writer = scan->change->mm;
	unsigned long address = start;
	int err = 0;

	memset(chunk, 0, sizeof(*chunk));
	chunk->start = start;
	chunk->end = end;
	scan->marked = false;
	spare_open_pages(scan);
	chunk->must_flush = scan->change->doubted &&
			    bitmap_empty(chunk->spared, DSTRACE_CHUNK_PAGES);
	if (mmget_not_zero(writer)) {
		err = dstrace_protect_chunk(chunk, writer, scan->change->shift);
		mmput(writer);
	}
	err = err ?: dstrace_get_chunk(chunk, scan->watch->mm);
	while (!err && address < end) {
		err = scan_page(scan, (address - start) >> PAGE_SHIFT);
		if (err == -EBUSY)
			err = 0;
		if (!err)
			address += PAGE_SIZE;
	}
	dstrace_put_chunk(chunk);
	return address;
}

static unsigned long skip_holes(struct scan *scan, unsigned long address, unsigned long end)
{
	unsigned long index = address >> PAGE_SHIFT, shift = scan->change->shift;
	struct mm_struct *writer = scan->change->mm;

	if (address < end &&
	    xa_find(&scan->watch->hashes, &index, (end >> PAGE_SHIFT) - 1, XA_PRESENT))
		end = index << PAGE_SHIFT;
	if (address < end)
		end = dstrace_next_code(scan->watch->mm, address, end, false);
	if (address < end && mmget_not_zero(writer)) {
		end = dstrace_next_code(writer, address - shift, end - shift, true) + shift;
		mmput(writer);
	}
	return end;
}

/**
 * dstrace_scan_window() - bring the reader up to date with the pages in reach of a window
 * @window: its pages in doubt are left alone, unless it is closing
 *
 * The caller holds the watch's mutex, and a user of its address space.
 *
 * Return: the end of the window's reach, or the first page that has to be tried again.
 */
unsigned long dstrace_scan_window(struct dstrace_window *window)
{
	const struct dstrace_change *change = &window->change;
	unsigned long address = change->reach.start, end;
	struct scan *scan;

	if (change->remaps && dstrace_renew_views(window->watch, change->core))
		return address;
	scan = kmalloc(sizeof(*scan), GFP_KERNEL | __GFP_NOWARN);
	if (!scan)
		return address;
	scan->watch = window->watch;
	scan->change = change;
	scan->copy = NULL;
	while (address < change->reach.end && !READ_ONCE(window->watch->ended)) {
		end = address + min(change->reach.end - address, DSTRACE_CHUNK_SIZE);
		address = scan_chunk(scan, address, end);
		if (address < end || fatal_signal_pending(current))
			break;
		address = skip_holes(scan, address, change->reach.end);
		cond_resched();
	}
	if (scan->copy)
		put_page(scan->copy);
	kfree(scan);
	return address;
}
