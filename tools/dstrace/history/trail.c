// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <zstd.h>

#include "folder.h"
#include "trail.h"

#define FRAMES_A_BLOCK 4096

static struct {
	int fd;
	uint64_t size;
	ZSTD_CCtx *packer;
	ZSTD_DCtx *unpacker;
	char bytes[ZSTD_COMPRESSBOUND(CHUNK_RUNS * sizeof(struct change))];
} scratch;

static struct page loaded;

struct frame *frame_new(struct frame *outer, enum frame_kind kind, uint64_t address, int depth)
{
	static LIST(struct frame *) blocks;
	static size_t used = FRAMES_A_BLOCK;
	struct frame *frame;

	if (used == FRAMES_A_BLOCK) {
		list_add(&blocks, must(calloc(FRAMES_A_BLOCK, sizeof(*frame))));
		used = 0;
	}
	frame = &blocks.at[blocks.count - 1][used++];
	*frame = (struct frame){ outer, address, depth, kind, true };
	return frame;
}

struct frame *frame_keep(struct frame *top)
{
	struct frame *kept, **link = &kept;

	for (; !top->lasts; top = top->outer) {
		*link = frame_new(NULL, top->kind, top->address, top->depth);
		link = &(*link)->outer;
	}
	*link = top;
	return kept;
}

void frame_reveal(struct frame *frame, uint64_t address)
{
	frame->kind = FRAME_CALLED;
	frame->address = address;
	frame->outer = frame_new(NULL, FRAME_UNKNOWN, 0, frame->depth - 1);
}

struct frame *page_apply(struct page *page, struct frame *top, const struct change *change)
{
	if (change->frame)
		return change->frame;
	for (uint32_t i = 0; i < change->pops; i++)
		top = top->outer;
	return change->unknown ? page_push(page, top, FRAME_UNKNOWN, 0) : top;
}

static struct packed pack(const void *array, size_t count, size_t each)
{
	struct packed packed = { .offset = scratch.size, .count = count };

	if (!scratch.packer) {
		scratch.fd = folder_scratch();
		scratch.packer = must(ZSTD_createCCtx());
		scratch.unpacker = must(ZSTD_createDCtx());
	}
	packed.size = ZSTD_compressCCtx(scratch.packer, scratch.bytes, sizeof(scratch.bytes), array,
					count * each, 1);
	errno = ENOSPC;
	if (packed.size > sizeof(scratch.bytes) ||
	    pwrite(scratch.fd, scratch.bytes, packed.size, packed.offset) != (ssize_t)packed.size)
		folder_failed();
	scratch.size += packed.size;
	return packed;
}

static size_t unpack(const struct packed *packed, void *array, size_t each)
{
	size_t size = packed->count * each;

	errno = EIO;
	if (pread(scratch.fd, scratch.bytes, packed->size, packed->offset) !=
		    (ssize_t)packed->size ||
	    ZSTD_decompressDCtx(scratch.unpacker, array, size, scratch.bytes, packed->size) != size)
		folder_failed();
	return packed->count;
}

void trail_append(struct trail *trail, struct page *page, struct frame *top)
{
	struct chunk chunk = { .top = top };

	chunk.runs = pack(page->runs, page->count, sizeof(*page->runs));
	chunk.different = pack(page->different, page->different_count, sizeof(*page->different));
	chunk.changes = pack(page->changes, page->change_count, sizeof(*page->changes));
	list_add(&trail->chunks, chunk);
	trail->count += page->count;
	page->count = page->different_count = page->change_count = page->frame_count = 0;
}

void trail_free(struct trail *trail)
{
	if (loaded.trail == trail)
		loaded.trail = NULL;
	free(trail->chunks.at);
	*trail = (struct trail){ 0 };
}

const struct page *trail_load(const struct trail *trail, const struct runs *runs, size_t index)
{
	const struct chunk *chunk = &trail->chunks.at[index];
	const struct change *change = loaded.changes;
	struct frame *top = chunk->top;

	if (loaded.trail == trail && loaded.index == index)
		return &loaded;
	loaded.trail = trail;
	loaded.index = index;
	loaded.frame_count = 0;
	loaded.count = unpack(&chunk->runs, loaded.runs, sizeof(*loaded.runs));
	loaded.change_count = unpack(&chunk->changes, loaded.changes, sizeof(*loaded.changes));
	for (size_t i = 0; i < loaded.count; i++) {
		const struct run *run = &runs->all.at[loaded.runs[i]];

		loaded.tops[i] = top;
		if (change < loaded.changes + loaded.change_count && change->after == i)
			top = page_apply(&loaded, top, change++);
		else if (run->effect == EFFECT_CALL)
			top = page_push(&loaded, top, FRAME_CALLED, run->last + run->length);
		else if (run->effect == EFFECT_RETURN)
			top = top->outer;
	}
	return &loaded;
}

const uint32_t *trail_different(const struct trail *trail, size_t chunk, size_t *count)
{
	static uint32_t different[CHUNK_RUNS];

	*count = unpack(&trail->chunks.at[chunk].different, different, sizeof(*different));
	return different;
}
