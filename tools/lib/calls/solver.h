/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Deciding which stack each turn of a survey runs on. */
#ifndef DSTRACE_CALLS_SOLVER_H
#define DSTRACE_CALLS_SOLVER_H

#include "calls/survey.h"

/* False if there is no memory. */
bool survey_solve(struct survey *survey);

#endif
