// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "calls/fit.h"

/* A switch that is written inline goes on at a label after its branch, which may be aligned. */
#define LABEL_DISTANCE 16

static const struct link *by_return(const struct link *link, const struct end *to, bool in_kernel)
{
	for (link = called_link(link); link->outer; link = called_link(link->outer)) {
		if (returns_to(&link->frame, to->address))
			return link->outer;
		/* Go makes a thread call its preemption by changing the context of a signal. */
		if (link->frame.shown.entry == DSTRACE_ENTRY_SIGNAL &&
		    (in_kernel || link->outer->frame.function == to->site.function))
			return link->outer;
		if (!link->frame.inexact)
			break;
	}
	return NULL;
}

/* The return that comes @next, if any, tells calls of one function apart. */
static const struct link *by_function(const struct link *link, const struct end *to,
				      const struct landing *next)
{
	const struct link *found = NULL;
	uint64_t nearest = UINT64_MAX;

	for (; link; link = link->outer) {
		/* Without names, a function is taken to reach up to the next one. */
		uint64_t distance = is_named(to) ? 0 : to->address - link->frame.shown.address;

		if (link->frame.function != to->site.function)
			continue;
		if (next && !next->unwound && by_return(link, &next->end, false))
			return link;
		if (distance < nearest) {
			nearest = distance;
			found = link;
		}
	}
	return found;
}

static const struct link *by_leap(const struct link *chain, const struct end *to)
{
	if (chain->left_at && to->address - chain->left_at < LABEL_DISTANCE && !to->site.entry)
		return chain;
	for (const struct link *link = chain; link; link = link->outer) {
		if (link->frame.setjmp_return == to->address)
			return link;
	}
	return by_return(chain, to, false);
}

static const struct link *step(const struct link *link, const struct evidence *evidence,
			       uint32_t index)
{
	const struct landing *landing = evidence->at[index];
	const struct landing *next = index + 1 < evidence->count ? evidence->at[index + 1] : NULL;
	const struct end *to = &landing->end;

	if (!index && evidence->leaps)
		return by_leap(link, to) ?: evidence->widely ? by_function(link, to, next) : NULL;
	if (landing->unwound)
		return by_function(link, to, next);
	/* A handler returns to a system call, which comes back to the frame that was interrupted.
	 */
	return by_return(link, to, next && next->unwound);
}

static enum fit_rank rank_misfit(const struct fit *fit, uint32_t doubt,
				 const struct evidence *evidence)
{
	const struct landing *landing = evidence->at[fit->used];
	const struct link *called = called_link(fit->last);
	bool leaps = !fit->used && evidence->leaps;
	bool unwound = leaps ? evidence->widely : landing->unwound;

	if (called->root == ROOT_UNKNOWN && (unwound || !called->outer))
		return FIT_BEYOND;
	if (leaps)
		return FIT_NONE;
	if (called->root == ROOT_FIBER && !called->outer && !unwound && !landing->follows_call)
		return FIT_EXACT;
	return doubt && (unwound || called->depth <= doubt + 1) ? FIT_AMENDED : FIT_NONE;
}

struct fit fit_chain(const struct link *chain, uint32_t doubt, const struct evidence *evidence)
{
	struct fit fit = { FIT_EXACT, 0, chain, evidence->count ? 0 : chain->depth };

	for (; fit.used < evidence->count; fit.used++) {
		const struct link *next = step(fit.last, evidence, fit.used);

		if (!next) {
			fit.rank = rank_misfit(&fit, doubt, evidence);
			break;
		}
		if (!fit.used)
			fit.first_depth = next->depth;
		fit.last = next;
	}
	return fit;
}

uint64_t chain_resumes_at(const struct link *chain, const struct table *targets)
{
	uint64_t address = called_link(chain)->frame.return_address;

	if (table_get(targets, address))
		return address;
	for (unsigned int i = 0; chain->left_at && i < LABEL_DISTANCE; i++) {
		if (table_get(targets, chain->left_at + i))
			return chain->left_at + i;
	}
	while (chain->outer && !chain->frame.setjmp_return)
		chain = chain->outer;
	return table_get(targets, chain->frame.setjmp_return) ? chain->frame.setjmp_return : 0;
}

bool chains_part(const struct link **a, const struct link **b)
{
	while (*a != *b && (*a)->outer && (*b)->outer &&
	       (*a)->frame.shown.site == (*b)->frame.shown.site) {
		*a = (*a)->outer;
		*b = (*b)->outer;
	}
	return *a != *b && ((*a)->outer || (*b)->outer || (*a)->root != (*b)->root);
}
