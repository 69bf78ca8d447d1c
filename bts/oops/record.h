/* SPDX-License-Identifier: GPL-2.0 */
/* Recording every CPU's kernel branches, and fetching those before an oops or panic. */
#ifndef DSTRACE_BTS_OOPS_RECORD_H
#define DSTRACE_BTS_OOPS_RECORD_H

#include <linux/dstrace.h>

#include "bts/oops/history.h"

int oops_recorders_start(unsigned int branches, struct dstrace_refusal *why);
void oops_recorders_end(void);

/*
 * With interrupts off. The first two stop this CPU's recorder until the third. They return NULL
 * if it does not have the branches.
 */
const struct oops_excerpt *oops_branches_before_exception(unsigned long ip);
const struct oops_excerpt *oops_branches_up_to_call(unsigned long function);
void oops_recorder_resume(void);

#endif /* DSTRACE_BTS_OOPS_RECORD_H */
