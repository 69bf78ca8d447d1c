/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Call stacks, rebuilt from branches alone. Feed in the items of a cursor, and
 * be told of each frame that a thread enters and leaves.
 *
 * PLT stubs, retpolines and return thunks get no frames. A gap ends all frames.
 *
 * A thread that switches to another fiber leaves all its frames, and enters
 * those of that fiber. To tell which it is, the first switch that is fed has
 * the whole trace read once.
 */
#ifndef DSTRACE_CALLS_H
#define DSTRACE_CALLS_H

#include <dstrace/symbols.h>

/* Deeper calls are only counted. */
#define DSTRACE_CALLS_MAX_DEPTH 16384

struct dstrace_calls;

enum dstrace_instruction_kind {
	DSTRACE_INSTRUCTION_UNKNOWN, /* its bytes are not at hand */
	DSTRACE_INSTRUCTION_PLAIN,   /* only an interrupt branches here */
	DSTRACE_INSTRUCTION_CONDITIONAL,
	DSTRACE_INSTRUCTION_JUMP,
	DSTRACE_INSTRUCTION_CALL,
	DSTRACE_INSTRUCTION_RETURN,    /* also from an interrupt or a system call */
	DSTRACE_INSTRUCTION_INTERRUPT, /* or a system call */
};

struct dstrace_instruction {
	size_t size;
	enum dstrace_instruction_kind kind;
	unsigned int length; /* 0 if unknown */
	uint64_t target;     /* of a direct branch, or 0 */
	char text[128];	     /* in Intel's syntax */
};

enum dstrace_entry {
	DSTRACE_ENTRY_UNSEEN, /* before the trace, or in a gap */
	DSTRACE_ENTRY_CALL,
	DSTRACE_ENTRY_JUMP, /* a tail call: the frame below ends when this one does */
	DSTRACE_ENTRY_SIGNAL,
	DSTRACE_ENTRY_INTERRUPT, /* or a system call */
};

enum dstrace_exit {
	DSTRACE_EXIT_RETURN,
	DSTRACE_EXIT_UNWOUND, /* by longjmp, an exception, an exec or a switch of stacks */
	DSTRACE_EXIT_CUT,     /* by a gap, or the end of the trace */
};

struct dstrace_frame {
	size_t size;
	enum dstrace_entry entry;
	uint64_t address; /* where it was entered, or else first seen */
	const struct dstrace_location *location;
	/* Where the frame below stands meanwhile. The location is NULL if that is unknown. */
	uint64_t site;
	const struct dstrace_location *site_location;
	uint64_t time; /* this and the next are the stack's, at the entry */
	uint64_t branches;

	bool guessed; /* the instruction that entered it is not at hand, and may have been a jump */
	/* These two can become true while it is open. */
	bool depth_guessed; /* a longjmp or an exception came to it, or to an outer call of its
			       function */
	bool too_deep;	    /* it made calls beyond DSTRACE_CALLS_MAX_DEPTH, which have no frames */

	bool resumed;	    /* it was open before its fiber ran this time, so this is no new call */
	bool suspended;	    /* it is left only until its fiber is resumed */
	bool fiber_guessed; /* it may be the frame of another fiber that fits as well */
};

/* Each thread has one. Threads 0 and -1 have one for each CPU. */
struct dstrace_stack {
	size_t size;
	size_t index; /* stacks are numbered from 0, for tables of the caller's */
	const struct dstrace_thread *thread;
	int cpu; /* or -1 */
	size_t depth;
	uint64_t too_deep; /* calls beyond DSTRACE_CALLS_MAX_DEPTH that have not returned */
	uint64_t time;	   /* in ns, and never less than before; 0 unless the trace is timed */
	uint64_t branches; /* so far */
	uint64_t address;  /* where the last of them led */
	const struct dstrace_location *location;

	/* At that time. The frames that an exec ends are left under the old name. */
	const char *thread_name;
	bool whole; /* frame 0 has no caller; this assumes that the items are fed from the first on
		     */
	bool mappings_lost; /* earlier in the recording, so names may be wrong */

	/* The one that runs. They are numbered from 1 in a trace; 0 is the thread's own stack. */
	uint64_t fiber;
	uint64_t turn;	    /* grows each time that this fiber runs, on whichever thread */
	bool fiber_guessed; /* another suspended one fits as well */
};

struct dstrace_calls_observer {
	size_t size;
	/* In both, @frame is the innermost of @stack. Either may be NULL. */
	void (*enter)(void *context, const struct dstrace_stack *stack,
		      const struct dstrace_frame *frame);
	void (*leave)(void *context, const struct dstrace_stack *stack,
		      const struct dstrace_frame *frame, enum dstrace_exit exit);
	void *context;
};

/* @symbols must outlive @calls. */
DSTRACE_API int dstrace_calls_open(struct dstrace_symbols *symbols, struct dstrace_calls **calls,
				   struct dstrace_error *error);

/*
 * Empties the stacks, for a new pass over the same items. Returns in the last
 * pass have shown who the callers were where the trace begins and after each
 * gap; the new pass starts with them in place. @observer may be NULL.
 */
DSTRACE_API int dstrace_calls_rewind(struct dstrace_calls *calls,
				     const struct dstrace_calls_observer *observer,
				     struct dstrace_error *error);

/*
 * After a rewind: this pass gets only the @last branches of @thread, as from a cursor with that
 * option. Or else its switches of stacks cannot be found in the trace.
 */
DSTRACE_API int dstrace_calls_set_last(struct dstrace_calls *calls,
				       const struct dstrace_thread *thread, uint64_t last,
				       struct dstrace_error *error);

DSTRACE_API int dstrace_calls_feed(struct dstrace_calls *calls, const struct dstrace_item *item,
				   struct dstrace_error *error);

/* Leaves every frame that is still open, with DSTRACE_EXIT_CUT. */
DSTRACE_API void dstrace_calls_finish(struct dstrace_calls *calls);

/* The stack that @item was fed to, which lasts as long as @calls; or NULL. */
DSTRACE_API const struct dstrace_stack *dstrace_calls_stack(const struct dstrace_calls *calls,
							    const struct dstrace_item *item);

/* Frame 0 is the outermost. It lasts until the next item. NULL past the innermost. */
DSTRACE_API const struct dstrace_frame *dstrace_stack_frame(const struct dstrace_stack *stack,
							    size_t index);

/* The instruction at @address, which lasts until the next call. NULL if there is no memory. */
DSTRACE_API const struct dstrace_instruction *
dstrace_calls_instruction(struct dstrace_calls *calls, const struct dstrace_space *space,
			  uint64_t address);

/* @calls may be NULL. */
DSTRACE_API void dstrace_calls_close(struct dstrace_calls *calls);

#endif
