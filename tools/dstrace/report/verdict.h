/* SPDX-License-Identifier: GPL-2.0 */
/* The lines of a report that say in words how something ended. */
#ifndef VERDICT_H
#define VERDICT_H

#include "endings.h"
#include "places.h"

/* One line. @last, the place of the thread's last step, may be NULL. */
void verdict_print_ending(struct show *show, const struct ending *ending, const struct place *last);

/* One line for @ending and those that are chained to it; none if it is NULL. */
void verdict_print_likewise(struct show *show, const struct ending *ending);

/* The last processes that failed, in at most @lines. */
void verdict_print_failures(struct show *show, const struct endings *endings, size_t lines);

/* One line. */
void verdict_print_command(struct show *show, const struct endings *endings);

#endif
