/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a format of dstrace show must supply. To add one, write a format_NAME.c that defines a
 * struct show_format, and give it a row in show_format.c.
 *
 * The other files of show decide what is printed, and a format decides only how it looks. An op
 * that runs out of memory sets printer->out.failure to ENOMEM.
 */
#ifndef SHOW_FORMAT_H
#define SHOW_FORMAT_H

#include <dstrace/calls.h>
#include <dstrace/unwind.h>

#include "print/output.h"

struct printer;

struct packet_count {
	char name[32];
	uint64_t count;
};

/* A line of the call tree: the entry to a function, the exit from it, or both. */
struct call_line {
	const struct dstrace_stack *stack;
	const char *thread_name; /* this and the next are the stack's, at that time */
	bool mappings_lost;
	struct dstrace_frame frame;
	size_t depth;
	uint64_t fiber; /* 0 for the stack of the thread itself */
	uint64_t calls; /* that have ended; 0 on the line of an entry */
	bool closes;	/* an exit whose entry had a line of its own */
	/* Of the calls that have ended: */
	uint64_t branches;
	uint64_t ns;
	enum dstrace_exit exit;
};

/* Where a function on the call stack has got to, and how it was entered. */
struct backtrace_frame {
	uint64_t address;
	const struct dstrace_location *location;
	enum dstrace_entry entry;
	bool guessed; /* this and the next two are as in struct dstrace_frame */
	bool depth_guessed;
	bool fiber_guessed;
	bool from_memory; /* the trace lacks it, and @address may be the last byte of a call */
	bool inexact;	  /* a signal came somewhere between @address and the next branch */
	bool disputed;	  /* the first frame of the trace that the real stack contradicts */
	const struct dstrace_moment *fault; /* that interrupted it; or NULL */
	/* As a real stack would give it, for comparing. NULL if it has left by a tail call. */
	const struct dstrace_location *real_place;
};

/* The call stack at one place in a thread's trace. */
struct backtrace {
	struct backtrace_frame *frames; /* innermost first */
	size_t depth;			/* not 0 */
	uint64_t too_deep;		/* calls that have no frames */
	size_t inner;			/* the frames that lie inside those calls */
	enum dstrace_unwind_end end;
	const struct dstrace_moment *moment; /* of the innermost frame; or NULL */
	const struct dstrace_moment *fault;  /* the outermost that a frame has; or NULL */

	/* For text. */
	size_t lines; /* 0 for any number */
	bool brief;   /* the system's frames are folded, and long names are cut */
};

/* For --calls and --stack. A format that has these also obeys --inlined in its branches(). */
struct call_ops {
	/* Whether a call that makes no others takes one line, together with its repeats. */
	bool merges_leaves;
	/* In both, @item gives the thread and the CPU. */
	void (*call)(struct printer *printer, const struct dstrace_item *item,
		     const struct call_line *line);
	void (*backtrace)(struct printer *printer, const struct dstrace_item *item,
			  const struct backtrace *backtrace);
};

/* For --fold, --source and --asm. */
struct listing_ops {
	/* Before the one round of a loop that is printed, during which printer->in_loop is set. */
	void (*loop)(struct printer *printer, const struct dstrace_item *item, size_t rounds,
		     bool or_more);
	/* Before the source lines and instructions that led to a branch of @item. */
	void (*begin_code)(struct printer *printer, const struct dstrace_item *item);
	/* @text is NULL if the file cannot be read. */
	void (*source_line)(struct printer *printer, const struct dstrace_location *location,
			    const char *text);
	void (*instruction)(struct printer *printer, uint64_t address, const char *text);
};

struct show_format {
	const char *name; /* for --format */
	bool untimed;	  /* it prints no times of branches, so they need not be decoded */
	/*
	 * dstrace run then folds loops, and adds the call stack and the cause of a crash. That
	 * needs @calls and @listing.
	 */
	bool for_people;

	void (*branches)(struct printer *printer, const struct dstrace_item *item);
	void (*samples)(struct printer *printer, const struct dstrace_item *item);
	void (*gap)(struct printer *printer, const struct dstrace_item *item);
	void (*sched)(struct printer *printer, const struct dstrace_item *item);
	/* The whole output of --packets. */
	void (*packets)(struct output *out, const struct packet_count *packets, size_t count);

	/* The rest may be NULL. */
	char *(*label)(char *to, const struct dstrace_location *location); /* see print/labels.h */
	void (*begin)(struct printer *printer);
	void (*end)(struct printer *printer, bool complete);
	void (*ptwrite)(struct printer *printer, const struct dstrace_item *item);
	/* Before a branch stack. branches() gets each entry as an item with a branch_stack_kind. */
	void (*begin_branch_stack)(struct printer *printer, const struct dstrace_item *item);
	/*
	 * If it has this, samples() prints the stack instead, as a part of its sample. This is for
	 * a stack whose sample does not pass the filters.
	 */
	void (*branch_stack_alone)(struct printer *printer, const struct dstrace_item *item);
	/* Without one of these, the options that it serves are refused. */
	const struct call_ops *calls;
	const struct listing_ops *listing;
};

const struct show_format *show_format_default(void);

/* The format that --format names. An unknown @name is a usage error. */
const struct show_format *show_format_parse(const char *name);

/* Each makes it a usage error, which names the formats that would do, if @format lacks the ops. */
void show_format_require_calls(const struct show_format *format);
void show_format_require_listing(const struct show_format *format);

#endif
