/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The bytes of the code that ran: from mapped files, and from copies in the recording. */
#ifndef DSTRACE_MODEL_CODE_H
#define DSTRACE_MODEL_CODE_H

#include "model/machine.h"

/* Whose memory, and when. */
struct code_view {
	const struct dstrace_space *space;
	pid_t pid;
	uint64_t position;
};

struct fetch {
	size_t size;
	const char *missing; /* if @size is short: why, for a person; or NULL */
	bool in_doubt;	     /* it is short because the next byte was being rewritten */
	bool transient;	     /* other positions with the same space may see other bytes */
	uint8_t bytes[128];
};

struct code;

/* @fd is the recording. NULL if there is no memory. */
struct code *code_open(const struct machine *machine, int fd);

/* Reads as much as is known from @address on, on any thread. False if there is no memory. */
bool code_fetch(struct code *code, const struct code_view *view, uint64_t address,
		struct fetch *fetch);

/* A view with the same bytes, and the same for as many positions as can be, for use as a key. */
struct code_view code_simplify_view(const struct code *code, const struct code_view *view);

static inline bool code_same_moment(const struct code_view *a, const struct code_view *b)
{
	return a->pid == b->pid && a->position == b->position;
}

/* Up to a page of @copy, or without that of the file of @mapping. False if there is nothing. */
bool code_read_page(struct code *code, const struct code_copy *copy,
		    const struct dstrace_space *mapping, uint64_t address, uint8_t *page);

/* 32 or 64 if a file that is at hand is mapped at @address, and otherwise 0. */
unsigned int code_bits(struct code *code, const struct code_view *view, uint64_t address);

/* Ends the life of the messages too. @code may be NULL. */
void code_close(struct code *code);

#endif
