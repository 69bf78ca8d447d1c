/* SPDX-License-Identifier: GPL-2.0 */
/* The options that narrow a command down to some threads, functions and objects. */
#ifndef FILTER_H
#define FILTER_H

#include <dstrace/symbols.h>

#include "cli.h"

enum {
	FILTER_TID = 528,
	FILTER_FUNCTION,
	FILTER_OBJECT,
};

/* clang-format off */
#define FILTER_OPTIONS \
	{ "tid", required_argument, NULL, FILTER_TID }, \
	{ "function", required_argument, NULL, FILTER_FUNCTION }, \
	{ "object", required_argument, NULL, FILTER_OBJECT }

#define FILTER_HELP \
	"  --tid TID          only this thread; each of these three may be repeated\n" \
	"  --function PATTERN only functions of this name, in which * and ? are wildcards\n" \
	"  --object PATTERN   only the program or libraries of this path or file name\n"
/* clang-format on */

#define FILTER_MAX 64

struct patterns {
	const char *at[FILTER_MAX];
	size_t count;
};

/* It starts as all zeros, which lets everything pass, and serves one dstrace_symbols. */
struct filter {
	pid_t tids[FILTER_MAX];
	size_t tid_count;
	struct patterns functions;
	struct patterns objects;
	uint8_t *cache; /* whether each location passes, by its index */
	size_t room;
};

/* False if @option is none of FILTER_OPTIONS. A bad @argument is a usage error. */
bool filter_option(struct filter *filter, int option, const char *argument);

/* False, after a message, if @trace lacks a thread that was asked for. */
bool filter_check(const struct filter *filter, const struct dstrace_trace *trace);

bool filter_thread(const struct filter *filter, const struct dstrace_thread *thread);

/* Whether --function or --object was given. */
static inline bool filter_has_patterns(const struct filter *filter)
{
	return filter->functions.count || filter->objects.count;
}

bool filter_location(struct filter *filter, const struct dstrace_location *location);

/* Whether the source or the target of @branch passes. */
bool filter_branch(struct filter *filter, struct dstrace_symbols *symbols,
		   const struct dstrace_space *space, const struct dstrace_branch *branch);

void filter_free(struct filter *filter);

#endif
