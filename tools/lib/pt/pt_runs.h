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

#define MAX_RUNS_ORDER 18
#define MAX_RUNS       (1 << MAX_RUNS_ORDER)

#define RUN_PUSHES   2
#define RUN_BRANCHES 64

/* A key has the TNT bits at its top, and at its bottom an origin and then a reach. */
#define KEY_ORIGIN_SHIFT 8

/* A reach is a tip_place() from the run's first bit on. Of this kind, more bits come first. */
#define MORE_BITS 3

#define RUN_CACHE_ORDER 15

enum run_stop {
	RUN_GOES_ON,
	RUN_AT_EVENT, /* no bit or TIP is left before it */
	RUN_FAILS,    /* the packets do not fit, or there is no code */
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
	uint64_t next;		     /* 0 unless the code tells where it goes on */
	uint64_t pushes[RUN_PUSHES]; /* the newest is repeated to the end; or all are 0 */
	uint32_t number;
	uint32_t origin;  /* as in a key: the address space, and any final branch to elsewhere */
	uint8_t consumed; /* a tip_place() of its bits */
	int8_t takes_tip; /* -1 if it goes on at the next TIP's address, or else 0 */
	int8_t takes_top; /* the same for the top of the stack */
	uint8_t pushed;
	int8_t deepens[2]; /* the stack; the second, if it goes on at what is then the top */
	uint8_t peak;	   /* of what it has on the stack meanwhile */
	uint8_t stop;	   /* enum run_stop */
};

struct runs;

static inline uint64_t run_hash(const struct run_name *name)
{
	return (name->ip + 2 * name->outside + name->key) * 0x9e3779b97f4a7c15;
}

/* NULL if there is no memory. */
struct runs *runs_open(struct blocks *blocks);

/* Copies of recent runs, each at the index that the top bits of its run_hash() give. */
struct pt_run *runs_cache(struct runs *runs);

/* The most bits for a new key. */
unsigned int runs_width(const struct runs *runs);

/* Returns the origin for a run that no branch led to, or 0 if there is no room. */
uint32_t runs_enter(struct runs *runs, const struct code_view *view, unsigned int bits);

/* Finds or makes a run, and copies it to @run. False if there is no room. */
bool runs_learn(struct runs *runs, const struct run_name *name, struct pt_run *run);

/* Counts each of @numbers once. */
void runs_count(struct runs *runs, const uint32_t *numbers, size_t count);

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
