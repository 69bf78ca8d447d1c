// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "pt/pt_path.h"
#include "model/machine.h"

void path_begin_batch(struct pt_path *path, struct pt_batch *batch)
{
	pt_batch_clear(batch);
	batch->tsc = path->state->tsc;
	if (path->has_late)
		batch->branches[batch->count++] = path->late;
	path->batch = batch;
	path->proven = batch->count;
	path->has_late = false;
}

void path_resume_at(struct pt_path *path, uint64_t ip)
{
	struct pt_state *state = path->state;

	state->enabled = true;
	state->lost = 0;
	state->ip = ip;
	path_prove(path);
}

void path_tell_loss(struct pt_path *path)
{
	struct pt_state *state = path->state;

	if (state->loss_told)
		return;
	state->loss_told = true;
	path->batch->loss = state->lost;
	path->batch->cause = state->cause;
}

void path_lose(struct pt_path *path, enum dstrace_loss reason, const char *cause)
{
	struct pt_state *state = path->state;

	if (path->batch->count > path->proven) {
		path->batch->count = path->proven;
		state->loss_told = false;
	}
	if (reason != state->lost || cause != state->cause)
		state->loss_told = false;
	state->lost = reason;
	state->cause = cause;
	path->walked = 0;
	path_tell_loss(path);
	/* The kernel returns from all of its own calls before it returns to user mode. */
	if (reason == DSTRACE_LOSS_NO_CODE && is_kernel_address(state->ip)) {
		while (is_kernel_address(top_return(state)))
			pop_return(state);
	} else {
		state->depth = 0;
	}
}
