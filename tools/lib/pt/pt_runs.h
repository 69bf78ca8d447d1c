/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The cache of runs. A run is the way that execution takes from an address, given
 * the next few TNT bits, until they are used up or a branch needs something else:
 * a TIP, or the return stack. Once it is known, one lookup replaces all its blocks.
 *
 * A run includes the indirect branch or return that led to it, so a count for each
 * run is enough to give the exact count of each edge.
 */
#ifndef DSTRACE_PT_PT_RUNS_H
#define DSTRACE_PT_PT_RUNS_H

#include "decode/blocks.h"
#include "decode/tally.h"
#include "pt/pt_queues.h"

#define RUN_PUSHES   2
#define RUN_BRANCHES 64

/* A key has the bits below a stop bit, then what comes after them, and then an origin. */
#define KEY_AFTER_SHIFT	 30
#define KEY_ORIGIN_SHIFT 32

/* Otherwise it is an enum tip_kind, whose bits this covers. */
#define AFTER_MORE_BITS 3

/* Flags. A run with none just goes on. */
enum run_exit {
	RUN_POPS_OTHER = 1, /* the top of the stack, if that is not where it goes on */
	RUN_POPS_SAME = 2,  /* or if it is */
	RUN_TAKES_TOP = 4,
	RUN_TAKES_TIP = 8,
	RUN_AT_EVENT = 16, /* no bit or TIP is left before it */
	RUN_FAILS = 32,	   /* the packets do not fit, or there is no code */
};

/* All that a run depends on. */
struct run_name {
	uint64_t ip;
	uint64_t outside; /* of the excursion in the key, or 0 */
	uint64_t key;	  /* with the origin of the run before */
};

/* One cache line. */
struct pt_run {
	struct run_name name;
	uint64_t next;	    /* 0 unless the code tells where it goes on */
	uint32_t successor; /* the run that came next, last time */
	uint32_t count;
	uint64_t pushes[RUN_PUSHES];
	uint32_t origin; /* stands for the address space, and for a final branch to elsewhere */
	uint8_t exit;	 /* enum run_exit */
	uint8_t consumed;
	uint8_t pushed;
	uint8_t peak; /* of what it has on the stack meanwhile */
};

/* What a lookup needs. It changes with each runs_learn() and runs_note_walk(). */
struct run_index {
	struct pt_run *runs; /* the first matches nothing */
	uint32_t *slots;     /* numbers of runs; 0 if free */
	unsigned int shift;
	unsigned int width; /* the most bits for a new key */
};

struct runs;

static inline size_t run_home(const struct run_index *index, const struct run_name *name)
{
	return ((name->ip + 2 * name->outside) * 0x9e3779b97f4a7c15 +
		name->key * 0xc2b2ae3d27d4eb4f) >>
	       index->shift;
}

static inline bool run_is(const struct pt_run *run, const struct run_name *name)
{
	return run->name.ip == name->ip && run->name.key == name->key &&
	       run->name.outside == name->outside;
}

/* NULL if there is no memory. */
struct runs *runs_open(struct blocks *blocks);

const struct run_index *runs_index(const struct runs *runs);

/* Returns the origin for a run that no branch led to, or 0 if there is no room. */
uint32_t runs_enter(struct runs *runs, const struct code_view *view, unsigned int bits);

/* Finds or makes a run that is not in its home slot. Returns its number, or 0 for no room. */
uint32_t runs_learn(struct runs *runs, struct run_name name);

/* After a walk of @count runs, which took @bits. */
void runs_note_walk(struct runs *runs, size_t count, size_t bits);

/* Writes up to RUN_BRANCHES branches, and returns how many. */
size_t runs_expand(const struct runs *runs, uint32_t number, struct dstrace_branch *branches);

/* Whether anything has found no room since the last runs_drain(). */
bool runs_are_full(const struct runs *runs);

/* Forgets all runs, after adding their edges to @tally, if any. False if there is no memory. */
bool runs_drain(struct runs *runs, struct tally *tally);

/* @runs may be NULL. */
void runs_close(struct runs *runs);

#endif
