/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The flow decoder's output: the current address, and a batch of branches. Direct branches since
 * the last packet are unproven, as no packet has yet confirmed that they ran. A gap drops them.
 */
#ifndef DSTRACE_PT_PT_PATH_H
#define DSTRACE_PT_PT_PATH_H

#include "pt/pt_state.h"

#define PT_BATCH_BRANCHES 1024

/* Branches of one time, and then perhaps a gap or a PTWRITE. */
struct pt_batch {
	uint64_t tsc;		/* as in packets; 0 if unknown */
	enum dstrace_loss loss; /* or 0 */
	const char *cause;
	bool has_ptwrite;
	uint64_t ptwrite_address;
	uint64_t ptwrite_payload;

	size_t count;
	struct dstrace_branch
		branches[PT_BATCH_BRANCHES]; /* last, so that a batch can be cut short */
};

struct pt_path {
	struct pt_state *state;
	struct pt_batch *batch;
	size_t proven; /* branches of the batch */
	bool has_late;
	struct dstrace_branch late; /* has a later time, so it opens the next batch */

	/* Since the last packet. */
	unsigned int calls;
	uint64_t walked;     /* blocks */
	uint64_t checkpoint; /* of Brent's search for a cycle */
};

/* The estimate of the time can fall back by about this many ticks at a timing packet. */
#define TSC_JITTER (1 << 20)

static inline void pt_batch_clear(struct pt_batch *batch)
{
	batch->count = 0;
	batch->loss = 0;
	batch->has_ptwrite = false;
}

/* @tsc is 0 if unknown. */
static inline void note_time(uint64_t *now, uint64_t tsc)
{
	if (tsc && *now - tsc > TSC_JITTER)
		*now = tsc;
}

static inline void path_note_time(struct pt_path *path, uint64_t tsc)
{
	note_time(&path->state->tsc, tsc);
}

static inline void path_add(struct pt_path *path, uint64_t from, uint64_t to, uint64_t flags)
{
	path->batch->branches[path->batch->count++] = (struct dstrace_branch){ from, to, flags };
	path->state->ip = to;
	path->state->loss_told = false;
}

/*
 * Adds the branch that a packet stands for. It gets that packet's time, unlike the direct ones
 * before it.
 */
static inline void path_add_answer(struct pt_path *path, uint64_t from, uint64_t to, uint64_t flags)
{
	path_add(path, from, to, flags);
	if (path->state->tsc == path->batch->tsc)
		return;
	path->has_late = path->batch->count > 1;
	if (path->has_late)
		path->late = path->batch->branches[--path->batch->count];
	else
		path->batch->tsc = path->state->tsc;
}

/* A packet has fitted the walk so far. */
static inline void path_prove(struct pt_path *path)
{
	path->proven = path->batch->count;
	path->walked = path->calls = 0;
	path->state->paged = false;
}

/* Whether the walk is in a loop of direct branches, and so can never reach the next packet. */
static inline bool path_is_looping(struct pt_path *path)
{
	if (path->walked && path->state->ip == path->checkpoint)
		return true;
	path->walked++;
	if (!(path->walked & (path->walked - 1)))
		path->checkpoint = path->state->ip;
	return false;
}

/* Empties @batch, and goes on in it. */
void path_begin_batch(struct pt_path *path, struct pt_batch *batch);

/* A packet has said where execution is. */
void path_resume_at(struct pt_path *path, uint64_t ip);

/* @cause is for a person, or NULL. */
void path_lose(struct pt_path *path, enum dstrace_loss reason, const char *cause);

/* Ends the batch with the present loss, unless that has been told. */
void path_tell_loss(struct pt_path *path);

#endif
