/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Making a held thread work for us. All that it is sent to ends with its way back to the program,
 * so it needs nobody to bring it there.
 */
#ifndef DSTRACE_EMU_ATTACH_BORROW_H
#define DSTRACE_EMU_ATTACH_BORROW_H

#include "emu/attach_survey.h"

/* Until there is an image, its code is at the end of the vDSO, which no program reads. */
#define STUB_WORDS 20

struct loan {
	struct freeze *freeze;
	struct tracee *thread;
	struct registers regs; /* the program's */
	struct visitor visitor;
	uint64_t stub; /* its address, or 0 */
	uint64_t under_stub[STUB_WORDS];
};

/* It changes nothing yet. */
int loan_begin(struct loan *loan, struct freeze *freeze, struct tracee *thread);

/* @mapped is the result of mmap(). It unmaps the memory again, unless it is sent on or ended. */
int loan_map(struct loan *loan, const struct survey *survey, uint64_t address, uint64_t size,
	     int64_t *mapped);
/* This also ends the loan. */
int loan_unmap(struct loan *loan, const struct survey *survey, uint64_t address, uint64_t size);

/* Writes @loan->visitor to @address, and points the thread at @function. It does not run yet. */
int loan_send(struct loan *loan, const struct door *door, uint64_t function, uint64_t address);

/* Runs it up to its next report. */
int loan_await_report(struct loan *loan, enum report *report, uint64_t *value);

/* It is held as it was before. */
int loan_end(struct loan *loan);

void registers_from_way(struct registers *regs, const struct way_out *way);

#endif
