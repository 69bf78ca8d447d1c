/* SPDX-License-Identifier: GPL-2.0 */
/* The short form of a comparison, for dstrace run --until-fail. */
#ifndef DIFF_BRIEF_H
#define DIFF_BRIEF_H

#include <sys/types.h>

/* Prints on standard error. @crashed is the thread of @failing that did so, or 0. */
void diff_print_brief(const char *passing, const char *failing, pid_t crashed);

#endif
