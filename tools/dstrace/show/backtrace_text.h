/* SPDX-License-Identifier: GPL-2.0 */
/* A backtrace as text. */
#ifndef BACKTRACE_TEXT_H
#define BACKTRACE_TEXT_H

#include "printer.h"

/* Prints the frames and the notes on them, with no heading. */
void backtrace_text_print(struct printer *printer, const struct backtrace *backtrace);

#endif
