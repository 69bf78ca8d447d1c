/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A run is a straight line of instructions, from where one branch led to the source of the next.
 * A thread's history is a list of their numbers. Each is decoded once.
 */
#ifndef HISTORY_RUNS_H
#define HISTORY_RUNS_H

#include "modules.h"

/* What the last instruction does to the stack. */
enum effect {
	EFFECT_NONE,
	EFFECT_CALL,
	EFFECT_RETURN,
	EFFECT_SIGRETURN,
	EFFECT_LEAP,	    /* a jump with a new stack pointer: longjmp, an exception */
	EFFECT_LEAP_RETURN, /* the same by a return: a coroutine, an exception on i386 */
	EFFECT_UNKNOWN,	    /* the code is not at hand, so only both ends of the run are known */
	EFFECT_GAP,	    /* this is no run, but a gap between two */
};

struct run {
	uint64_t start; /* of a gap: its enum dstrace_loss, or 0 for code outside a --range */
	uint64_t last;
	struct module *module; /* or NULL */
	uint32_t checksum;     /* of its code */
	uint32_t view;	       /* one that has this code */
	uint32_t chunk;	       /* the last that has listed it */
	uint8_t length;	       /* of the last instruction */
	uint8_t effect;
	bool interrupted; /* a signal came at @last or after it, and the trace does not say where */
};

/* It starts as all zeros, but for @modules. */
struct runs {
	struct modules *modules;
	LIST(struct run) all; /* number 0 is none */
	LIST(struct dstrace_view) views;
	uint32_t *slots;
	size_t slot_mask;
};

/* The number of @view, for the calls below. */
uint32_t runs_view(struct runs *runs, const struct dstrace_view *view);

uint32_t runs_add(struct runs *runs, uint32_t view, uint64_t start, uint64_t last);

static inline size_t runs_hash(uint64_t start, uint64_t last)
{
	return (start * 0x9e3779b97f4a7c15 + last) * 0xff51afd7ed558ccd >> 36;
}

static inline uint32_t runs_find(struct runs *runs, uint32_t view, uint64_t start, uint64_t last)
{
	uint32_t number = runs->slots[runs_hash(start, last) & runs->slot_mask];
	const struct run *run = &runs->all.at[number];

	if (run->start == start && run->last == last && run->view == view)
		return number;
	return runs_add(runs, view, start, last);
}

uint32_t runs_gap(struct runs *runs, enum dstrace_loss loss);

/* A copy of a run that nothing else shares, so that it can be changed. */
uint32_t runs_copy(struct runs *runs, uint32_t number);

/* Whether @to is an instruction that can follow @from with no branch taken. */
bool runs_lead_to(struct runs *runs, uint32_t view, uint64_t from, uint64_t to);

/* The system call of the signal restorer at @start, or 0 if that is something else. */
uint64_t runs_sigreturn(struct runs *runs, uint32_t view, uint64_t start);

/* The address after a system call at @address, or else @address. */
uint64_t runs_after_syscall(struct runs *runs, uint32_t view, uint64_t address);

/* The instruction of @run that comes after or before the one at @address. */
uint64_t run_next(struct runs *runs, const struct run *run, uint64_t address);
uint64_t run_previous(struct runs *runs, const struct run *run, uint64_t address);

#endif
