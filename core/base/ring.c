// SPDX-License-Identifier: GPL-2.0
/*
 * A ring of records with one writer. Its size need not be a multiple of theirs:
 * a record may be split across the end. This is only arithmetic and copying, so
 * it is tested on the host.
 *
 *	streaming reader		overwriting reader
 *	head = load_acquire(head)	head = load_acquire(head)
 *	read tail..head			copy tail..head
 *	store_release(tail, head)	read barrier; keep what is at or past tail
 */
#include <linux/kernel.h>
#include <linux/string.h>
#include <asm/barrier.h>

#include "core/base/ring.h"
#include "core/base/word.h"

/* Safe beside the writer. A tail that makes no sense leaves no room. */
size_t dstrace_ring_room(const struct dstrace_ring *ring)
{
	u64 unread;

	if (ring->overwrite)
		return ring->size;
	/* Pairs with the reader's release: it has finished with these bytes. */
	unread = dstrace_load_acquire(&ring->shared->tail);
	unread = dstrace_load_acquire(&ring->head) - unread;
	return unread > ring->size ? 0 : ring->size - unread;
}

static size_t oldest_record_size(const struct dstrace_ring *ring)
{
	size_t offset = (ring->offset + ring->size - ring->kept) % ring->size;
	const struct dstrace_log_header *record = ring->base + offset;

	/* Sizes are multiples of 8, so this field is never across the end. */
	return record->size;
}

static void forget_oldest(struct dstrace_ring *ring, size_t incoming)
{
	if (ring->record_size) {
		size_t capacity = rounddown(ring->size, ring->record_size);

		ring->kept = min(ring->kept, capacity - incoming);
	} else {
		while (ring->kept + incoming > ring->size)
			ring->kept -= oldest_record_size(ring);
	}
	dstrace_store_release(&ring->shared->tail, ring->head - ring->kept);
	/* Pairs with the reader's barrier: whoever saw new bytes sees this tail. */
	smp_wmb();
	ring->kept += incoming;
}

static void advance(struct dstrace_ring *ring, size_t size)
{
	ring->offset = (ring->offset + size) % ring->size;
	dstrace_store_release(&ring->head, ring->head + size);
}

/* Whole records, and one at a time in a log. A streaming ring must have room. */
void dstrace_ring_write(struct dstrace_ring *ring, const void *records, size_t size)
{
	size_t before_end;

	if (ring->overwrite && size > ring->size) {
		size_t skipped = size - rounddown(ring->size, ring->record_size);

		advance(ring, skipped);
		records += skipped;
		size -= skipped;
	}
	if (ring->overwrite)
		forget_oldest(ring, size);

	before_end = min(size, ring->size - ring->offset);
	memcpy(ring->base + ring->offset, records, before_end);
	memcpy(ring->base, records + before_end, size - before_end);
	advance(ring, size);
	/* Pairs with the reader's acquire. */
	dstrace_store_release(&ring->shared->head, ring->head);
}

/* For bytes that the hardware has written at the head. It warns no overwriting reader. */
void dstrace_ring_commit(struct dstrace_ring *ring, size_t size)
{
	if (ring->overwrite)
		forget_oldest(ring, size);
	advance(ring, size);
	/* Pairs with the reader's acquire. */
	dstrace_store_release(&ring->shared->head, ring->head);
}
