// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <signal.h>
#include <string.h>
#include <sys/param.h>

#include "capture/capture.h"

#define PAGE_BYTES 4096ULL
#define RED_ZONE   128
/* Further than this below its top, a stack pointer is in some other stack. */
#define DEEPEST_STACK (1ULL << 30)
/* After an overflow, the stack pointer is in the guard. So much is tried of an unknown stack. */
#define WIDEST_GUARD (64 << 10)
/* A signal's frame, with the vector registers. */
#define LARGEST_FRAME (64 << 10)

/* The words of a struct ucontext, in 64-bit and in 32-bit code. */
enum {
	CONTEXT_LINK = 1,
	CONTEXT_STACK_BASE = 2,
	CONTEXT_STACK_SIZE = 4,
	CONTEXT_WORDS = 24,
};

static const struct context_layout {
	unsigned int width;
	unsigned int stack_pointer;
	unsigned int selector;
	uint16_t user_code;
} layouts[] = { { 8, 20, 23, 0x33 }, { 4, 12, 20, 0x23 } };

struct copying {
	const struct capture *capture;
	const struct dstrace_log_moment *moment;
	const struct context_layout *layout;
	uint32_t pieces;
	uint64_t start;
	uint64_t end;
	uint64_t interrupted; /* the stack pointer before a switch to this stack, or 0 */
};

static uint64_t word_at(const struct copying *copying, const uint8_t *bytes, size_t index)
{
	uint64_t wide;
	uint32_t narrow;

	if (copying->layout->width == sizeof(narrow)) {
		memcpy(&narrow, bytes + index * sizeof(narrow), sizeof(narrow));
		return narrow;
	}
	memcpy(&wide, bytes + index * sizeof(wide), sizeof(wide));
	return wide;
}

/*
 * At the top of an alternate stack is a signal's frame, which describes that very stack. If the
 * word at @address is that description, this learns where the stack ends and which one came before.
 */
static void try_frame(struct copying *copying, uint64_t address)
{
	const struct context_layout *layout = copying->layout;
	uint8_t context[CONTEXT_WORDS * sizeof(uint64_t)];
	uint64_t base, size, before;

	if (!copying->capture->read(copying->capture->context,
				    address - (uint64_t)CONTEXT_STACK_BASE * layout->width, context,
				    (size_t)CONTEXT_WORDS * layout->width))
		return;
	base = word_at(copying, context, CONTEXT_STACK_BASE);
	size = word_at(copying, context, CONTEXT_STACK_SIZE);
	before = word_at(copying, context, layout->stack_pointer);
	if (word_at(copying, context, CONTEXT_LINK) || base + size - address > LARGEST_FRAME ||
	    (uint16_t)word_at(copying, context, layout->selector) != layout->user_code ||
	    before - base < size)
		return;
	copying->interrupted = before;
	copying->end = MIN(copying->end, roundup(base + size, sizeof(uint64_t)));
}

static void find_frame(struct copying *copying, const struct dstrace_log_stack *piece, size_t size)
{
	size_t width = copying->layout->width;

	for (size_t i = 0; i < size / width && !copying->interrupted; i++) {
		if (copying->start + RED_ZONE - word_at(copying, piece->bytes, i) <
		    DSTRACE_MAX_STACK_COPY)
			try_frame(copying, piece->address + i * width);
	}
}

/* Up to the end of the page. Returns how much that was, or 0 if it cannot be read. */
static size_t copy_piece(struct copying *copying, uint64_t address)
{
	const struct capture *capture = copying->capture;
	size_t size = MIN(PAGE_BYTES - address % PAGE_BYTES, copying->end - address);
	union {
		struct dstrace_log_stack piece;
		char room[sizeof(struct dstrace_log_stack) + PAGE_BYTES];
	} record;

	record.piece = (struct dstrace_log_stack){ .address = address,
						   .occasion = copying->moment->occasion };
	if (!capture->read(capture->context, address, record.piece.bytes, size))
		return 0;
	find_frame(copying, &record.piece, size);
	size = MIN(size, copying->end - address);
	record.piece.index = copying->pieces++;
	record.piece.header.type = DSTRACE_LOG_STACK;
	record.piece.header.size = sizeof(record.piece) + size;
	capture->log(capture->context, &record.piece.header);
	return size;
}

/* The first address from @start on that can be read, or @limit. */
static uint64_t pass_guard(const struct capture *capture, uint64_t start, uint64_t limit)
{
	char byte;

	while (start < limit && !capture->read(capture->context, start, &byte, 1)) {
		start += PAGE_BYTES - start % PAGE_BYTES;
		if (start < limit && limit - start > DSTRACE_MAX_STACK_COPY)
			start = limit - DSTRACE_MAX_STACK_COPY;
	}
	return MIN(start, limit);
}

static void copy_stack(struct copying *copying, uint64_t pointer)
{
	const struct dstrace_log_moment *moment = copying->moment;
	uint64_t top = roundup(moment->stack_top, sizeof(uint64_t));
	bool is_own = top >= pointer && top - pointer < DEEPEST_STACK;
	uint64_t most = is_own ? DSTRACE_MAX_STACK_COPY : DSTRACE_MAX_FOREIGN_COPY;
	uint64_t start = (pointer - RED_ZONE) & ~(uint64_t)7;
	uint64_t limit = is_own ? top : start + WIDEST_GUARD;

	if (moment->occasion == DSTRACE_AT_FAULT && moment->faults > DSTRACE_RARE_FAULTS)
		most = DSTRACE_MAX_FAULT_COPY;
	copying->start = pass_guard(copying->capture, start, limit);
	if (copying->start == limit)
		return;
	copying->end = MIN(copying->start + most, is_own ? top : UINT64_MAX);
	for (uint64_t at = copying->start, size = 1; at < copying->end && size; at += size)
		size = copy_piece(copying, at);
}

static void examine_signal(const struct capture *capture, struct dstrace_log_moment *moment)
{
	uint64_t ip = moment->registers[DSTRACE_REG_IP];
	size_t size = sizeof(moment->bytes);
	char byte;

	if (moment->signal != SIGSEGV && moment->signal != SIGBUS)
		return;
	if (moment->signal == SIGSEGV && moment->code == SEGV_ACCERR)
		moment->flags |= capture->read(capture->context, moment->address, &byte, 1)
					 ? DSTRACE_MOMENT_F_READABLE
					 : DSTRACE_MOMENT_F_UNREADABLE;
	if (moment->code != SI_KERNEL)
		return;
	if (!capture->read(capture->context, ip, moment->bytes, size))
		size = MIN(size, PAGE_BYTES - ip % PAGE_BYTES);
	if (capture->read(capture->context, ip, moment->bytes, size))
		moment->byte_count = size;
}

void capture_moment(const struct capture *capture, struct dstrace_log_moment *moment)
{
	struct copying copying = { .capture = capture,
				   .moment = moment,
				   .layout =
					   &layouts[!!(moment->flags & DSTRACE_MOMENT_F_32_BIT)] };

	copy_stack(&copying, moment->registers[DSTRACE_REG_SP]);
	if (copying.interrupted)
		copy_stack(&copying, copying.interrupted);
	if (copying.pieces)
		moment->flags |= DSTRACE_MOMENT_F_STACK;
	examine_signal(capture, moment);
	if (is_in_futex(moment) && capture->read(capture->context, moment->arguments[0],
						 moment->bytes, sizeof(moment->bytes)))
		moment->byte_count = sizeof(moment->bytes);
}
