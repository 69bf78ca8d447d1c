/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Whatever makes tracers and fills their rings, in the layout of <linux/dstrace.h>. */
#ifndef DSTRACE_LIVE_SOURCE_H
#define DSTRACE_LIVE_SOURCE_H

#include <linux/dstrace.h>

#include <dstrace/base.h>

/* A handle, which may be copied. */
struct source {
	const struct source_ops *ops; /* NULL until it is open */
	int fd;			      /* readable when there is something to pump */
	void *state;		      /* the kind's own */
};

struct source_ops {
	/* Announces a new tracer, or sets its id to 0. Never waits. */
	int (*next)(const struct source *source, struct dstrace_ioc_next *next,
		    struct dstrace_error *error);
	/* For munmap() to undo. @size is twice a ring's. NULL with errno set on failure. */
	void *(*map)(const struct source *source, uint32_t id, enum dstrace_region region,
		     size_t size);
	/* The tails have moved, and the tracer's task waits for that. */
	void (*wake)(const struct source *source, uint32_t id);
	void (*release)(const struct source *source, uint32_t id);
	/* Ends every tracer; their rings stay. */
	void (*end)(const struct source *source);
	void (*close)(const struct source *source);

	/* In the child of a fork. A failure leaves its reason in @why. */
	int (*attach_self)(const struct source *source, const struct dstrace_ioc_attach *request,
			   char why[DSTRACE_TEXT_SIZE]);
	/* Then this, like execvp(). It returns only a negative errno. */
	int (*execute)(const struct source *source, char *const *argv);
};

/* Does nothing to one that is not open. */
static inline void source_close(struct source *source)
{
	if (source->ops)
		source->ops->close(source);
	source->ops = NULL;
}

#endif
