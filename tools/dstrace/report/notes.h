/* SPDX-License-Identifier: GPL-2.0 */
/* What happened in a step, in words: its calls of libraries, its conditions, and a signal. */
#ifndef NOTES_H
#define NOTES_H

#include "steps.h"

/* Prints them in brackets after so many @blanks, or nothing if there are none. */
void notes_print(struct show *show, const struct step *step, int blanks);

#endif
