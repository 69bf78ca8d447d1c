/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the branches of one thread into a trail, an item at a time. Kernel code is left out. */
#ifndef HISTORY_READER_H
#define HISTORY_READER_H

#include <dstrace/symbols.h>

#include "fibers.h"

/* It starts as all zeros, but for what is above the blank line. */
struct reader {
	struct runs *runs;
	struct dstrace_symbols *symbols;
	const struct dstrace_thread *thread;
	struct trail *trail;
	uint64_t last; /* branches to read from the end; 0 for all */

	uint64_t branches;		     /* that were read, of any program */
	const struct dstrace_moment *moment; /* after which the thread did not run; or NULL */
	bool began_before;		     /* the program did, within what was read */
	bool ends_exactly; /* the last instruction of the trail is the last that was reached */

	struct dstrace_cursor *cursor;
	uint64_t items;	       /* that it has given */
	uint64_t position;     /* @branches, up to the one at hand */
	struct fibers *fibers; /* NULL until the thread may have switched stacks */
	struct page *page;
	uint32_t chunk; /* a number that no other chunk has */
	struct frame *first_top;
	struct frame *top;
	uint32_t view;
	bool open;	  /* a run has begun */
	uint64_t start;	  /* there */
	uint64_t reached; /* and has got at least so far */
	bool in_kernel;	  /* since exactly there */
	bool after_gap;
	LIST(struct interruption) interruptions;
};

/* False once the trail is complete. */
bool reader_go_on(struct reader *reader);

/* Frees what an incomplete one holds. */
void reader_close(struct reader *reader);

#endif
