/* SPDX-License-Identifier: GPL-2.0 */
/* The last kernel branches of one CPU, by level of interrupt or exception. */
#ifndef DSTRACE_BTS_OOPS_HISTORY_H
#define DSTRACE_BTS_OOPS_HISTORY_H

#include <linux/types.h>

#define OOPS_MAX_BRANCHES	1024

/* With room for the way from a call of panic() to our hook there. A power of two. */
#define OOPS_LEVEL_STEPS	(2 * OOPS_MAX_BRANCHES)

/* A task, a fault, an interrupt, another within its softirq, and an NMI. */
#define OOPS_LEVELS		5

enum oops_step_kind {
	OOPS_BRANCH,
	OOPS_GAP,
	OOPS_SWITCH,	/* away from the task whose pid is in @from */
};

struct oops_step {
	unsigned long from, to;
	unsigned int left_out;	/* so many branches came next, in interrupts that returned */
	u8 kind;
	bool slept;		/* next came an exception or interrupt in which other tasks ran */
};

/* What ran since an interrupt or exception that has not returned; level 0 has what is older. */
struct oops_level {
	unsigned long interrupted;
	bool in_kernel;		/* @interrupted was running in kernel mode */
	bool has_gap;
	unsigned int branches;	/* those that were left out too */
	u64 count;		/* of steps, ever */
	struct oops_step steps[OOPS_LEVEL_STEPS];
};

/* It starts as all zeros. */
struct oops_history {
	unsigned int top;
	struct oops_level levels[OOPS_LEVELS];
};

/* Steps that have been copied out, newest first. */
struct oops_excerpt {
	struct oops_step *steps;
	unsigned int room;
	unsigned int count;
};

void oops_history_add(struct oops_history *history, struct oops_step step);
void oops_history_enter(struct oops_history *history, unsigned long from, unsigned long to,
			bool in_kernel);
bool oops_history_return(struct oops_history *history, unsigned long to);
void oops_history_flatten(struct oops_history *history);
void oops_history_resume(struct oops_history *history, const struct oops_excerpt *before);
const struct oops_step *oops_history_newest(const struct oops_history *history);

void oops_history_before(const struct oops_history *history, unsigned int level,
			 struct oops_excerpt *excerpt);
bool oops_history_before_exception(const struct oops_history *history, unsigned long ip,
				   struct oops_excerpt *excerpt);
bool oops_history_up_to_call(const struct oops_history *history, unsigned long function,
			     struct oops_excerpt *excerpt);

#endif /* DSTRACE_BTS_OOPS_HISTORY_H */
