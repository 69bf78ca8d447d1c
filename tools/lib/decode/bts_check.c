// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * A record's target is always right. From the target of the record before, execution went straight
 * on, past conditional branches that were not taken, and at most to the first other branch. Call
 * that code the path. The true source is a branch on the path that can lead to the target. Or else
 * the thread entered the kernel on the path, and the record is that of its return.
 */
#include "decode/bts_check.h"
#include "base/generation.h"
#include "base/loss.h"
#include "decode/blocks.h"

/* No compiler makes more code than this without a jump, a call or a return. */
#define LONGEST_PATH (1 << 20)

/* From "call *%rax" to "call *disp32(%r8,%rax,8)". */
#define SHORTEST_CALL 2
#define LONGEST_CALL  8
#define SYSCALL_SIZE  2

struct checked_thread {
	uint64_t arrived; /* the last target, or 0 */
	const struct dstrace_space *space;
	unsigned int bits; /* of the code in @space; 0 until it is known */
	bool lacks_mappings;
};

struct bts_checker {
	enum dstrace_wrong_source erratum;
	struct code *code;
	struct blocks *blocks;
	bool no_memory;
	struct checked_thread threads[];
};

/* What the code allows for one record. */
struct straight_path {
	bool known;
	bool has_source;     /* the one in the record can lead to the target */
	bool has_target;     /* so the kernel can have returned there */
	unsigned int direct; /* branches to the target */
	uint64_t direct_source;
	struct block last;
};

static enum dstrace_wrong_source erratum_of(unsigned int family, unsigned int model)
{
	return dstrace_find_generation(family, model)->wrong_source;
}

bool bts_needs_check(unsigned int family, unsigned int model, unsigned int trace_flags)
{
	enum dstrace_wrong_source erratum = erratum_of(family, model);

	return erratum == DSTRACE_WRONG_ANYWHERE ||
	       (erratum == DSTRACE_WRONG_AT_FILTERED_RING && !(trace_flags & DSTRACE_TRACE_KERNEL));
}

static struct block find_block(struct bts_checker *checker, const struct code_view *view,
			       uint64_t address, unsigned int bits)
{
	const struct block *block = blocks_find(checker->blocks, view, address, bits);

	checker->no_memory |= !block;
	return block ? *block : (struct block){ .end = BLOCK_NO_CODE };
}

static bool can_lead_to(const struct block *block, uint64_t target)
{
	return block_is_direct(block) ? block->target == target : block_is_indirect(block);
}

/* Stops early at the record's own source, if that fits. */
static struct straight_path walk(struct bts_checker *checker, const struct checked_thread *thread,
				 const struct code_view *view, const struct dstrace_branch *branch)
{
	struct straight_path path = { .last.next = thread->arrived };
	const struct block *block = &path.last;

	do {
		path.last = find_block(checker, view, block->next, thread->bits);
		if (block->end == BLOCK_NO_CODE || block->end == BLOCK_NO_INSTRUCTION ||
		    block->next - thread->arrived > LONGEST_PATH)
			return path;
		path.has_source = block->last == branch->from && can_lead_to(block, branch->to);
		if (block_is_direct(block) && block->target == branch->to) {
			path.direct++;
			path.direct_source = block->last;
		}
	} while (!path.has_source && block_may_go_on(block) && block->end != BLOCK_FAR);

	path.known = true;
	path.has_target = (branch->to >= thread->arrived && branch->to <= block->last) ||
			  (block->end == BLOCK_FAR && branch->to == block->next);
	return path;
}

static bool follows_a_call(struct bts_checker *checker, const struct code_view *view,
			   uint64_t address, unsigned int bits)
{
	for (uint64_t at = address - LONGEST_CALL; at <= address - SHORTEST_CALL; at++) {
		struct block block = find_block(checker, view, at, bits);

		if ((block.end == BLOCK_CALL || block.end == BLOCK_INDIRECT_CALL) &&
		    block.next == address)
			return true;
	}
	return false;
}

static bool follows_a_system_call(struct bts_checker *checker, const struct code_view *view,
				  uint64_t address, unsigned int bits)
{
	struct block block = find_block(checker, view, address - SYSCALL_SIZE, bits);

	return block.end == BLOCK_FAR && block.next == address &&
	       !follows_a_call(checker, view, address, bits);
}

static enum bts_verdict make_kernel_return(struct dstrace_branch *branch)
{
	branch->from = 0;
	branch->flags = DSTRACE_BRANCH_FROM_HIDDEN;
	return BTS_FITS;
}

/* The record's source is not on the path, or cannot lead to its target. */
static enum bts_verdict repair(const struct straight_path *path, bool returns,
			       struct dstrace_branch *branch)
{
	enum block_end end = path->last.end;
	/* A return that goes astray, as in longjmp(), counts only if nothing else fits. */
	bool last_fits = end == BLOCK_RETURN ? returns || (!path->direct && !path->has_target)
					     : block_is_indirect(&path->last) && end != BLOCK_FAR;

	if (path->direct + path->has_target + last_fits != 1)
		return BTS_WRONG_SOURCE;
	if (path->has_target)
		return make_kernel_return(branch);
	branch->from = path->direct ? path->direct_source : path->last.last;
	return BTS_FITS;
}

/* Without the path, a source can still be unmapped, no such branch, or before the last target. */
static bool is_plainly_wrong(struct bts_checker *checker, const struct checked_thread *thread,
			     const struct code_view *view, const struct dstrace_branch *branch)
{
	struct block block;

	if (thread->arrived && branch->from - thread->arrived > LONGEST_PATH)
		return true;
	if (!thread->bits)
		return false;
	if (!space_find(view->space, branch->from))
		return space_find(view->space, branch->to);
	block = find_block(checker, view, branch->from, thread->bits);
	/* As for the first record of a new thread. */
	if (block.end == BLOCK_RETURN &&
	    follows_a_system_call(checker, view, branch->to, thread->bits))
		return true;
	return block.end != BLOCK_NO_CODE &&
	       (block.last != branch->from || !can_lead_to(&block, branch->to));
}

static enum bts_verdict judge(struct bts_checker *checker, const struct checked_thread *thread,
			      const struct code_view *view, struct dstrace_branch *branch)
{
	bool from_kernel =
		branch->flags & DSTRACE_BRANCH_FROM_HIDDEN || is_kernel_address(branch->from);
	bool only_at_ring_change = checker->erratum == DSTRACE_WRONG_AT_FILTERED_RING, returns;
	struct straight_path path = { 0 };

	if (from_kernel && only_at_ring_change)
		return BTS_FITS;
	if (thread->arrived && thread->bits)
		path = walk(checker, thread, view, branch);
	/* A return that goes astray, just where a branch before it leads, may be that branch. */
	if (path.has_source && path.last.end == BLOCK_RETURN && path.direct &&
	    !only_at_ring_change && !follows_a_call(checker, view, branch->to, thread->bits))
		return BTS_WRONG_SOURCE;
	if (path.has_source ||
	    (!path.known && (from_kernel || !is_plainly_wrong(checker, thread, view, branch))))
		return BTS_FITS;
	if (only_at_ring_change)
		return make_kernel_return(branch);
	if (!path.known)
		return BTS_WRONG_SOURCE;

	returns = path.last.end == BLOCK_RETURN &&
		  follows_a_call(checker, view, branch->to, thread->bits);
	if (!from_kernel)
		return repair(&path, returns, branch);
	/* Off the path, the kernel goes only to a signal's handler, or where a system call says. */
	return !path.has_target && path.last.end != BLOCK_FAR && (path.direct || returns)
		       ? BTS_WRONG_SOURCE
		       : BTS_FITS;
}

enum bts_verdict bts_check(struct bts_checker *checker, size_t index, const struct code_view *view,
			   struct dstrace_branch *branch)
{
	struct checked_thread *thread = &checker->threads[index];
	enum bts_verdict verdict;

	/* An interrupt can strike anywhere, and the recording has none of the kernel's code. */
	if (branch->flags & DSTRACE_BRANCH_TO_HIDDEN || is_kernel_address(branch->to)) {
		thread->arrived = 0;
		return BTS_FITS;
	}
	if (thread->space != view->space) {
		/* An exec may have replaced the code at the last target. */
		const struct dstrace_space *before = space_find(thread->space, thread->arrived);
		const struct dstrace_space *now = space_find(view->space, thread->arrived);

		if (before && (!now || now->object != before->object))
			thread->arrived = 0;
		thread->space = view->space;
		thread->bits = 0;
	}
	if (!thread->bits && !thread->lacks_mappings)
		thread->bits = code_bits(checker->code, view, thread->arrived ?: branch->to);
	verdict = judge(checker, thread, view, branch);
	thread->arrived = branch->to;
	return checker->no_memory ? BTS_NO_MEMORY : verdict;
}

void bts_check_gap(struct bts_checker *checker, size_t index, enum dstrace_loss reason)
{
	struct checked_thread *thread = &checker->threads[index];

	if (reason == DSTRACE_LOSS_LOG_FULL)
		*thread = (struct checked_thread){ .lacks_mappings = true };
	else if (loss_lost_data(reason))
		thread->arrived = 0;
}

struct bts_checker *bts_checker_open(unsigned int family, unsigned int model, struct code *code,
				     size_t threads)
{
	struct bts_checker *checker =
		calloc(1, sizeof(*checker) + threads * sizeof(*checker->threads));

	if (!checker)
		return NULL;
	checker->erratum = erratum_of(family, model);
	checker->code = code;
	checker->blocks = blocks_open(code);
	if (checker->blocks)
		return checker;
	free(checker);
	return NULL;
}

void bts_checker_close(struct bts_checker *checker)
{
	if (checker)
		free(checker->blocks);
	free(checker);
}
