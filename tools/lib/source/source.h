/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * A source makes tracers and fills their rings, in the layout of <linux/dstrace.h>. There are
 * three: the module, the kernel's own perf drivers, and the translator.
 */
#ifndef DSTRACE_SOURCE_SOURCE_H
#define DSTRACE_SOURCE_SOURCE_H

#include <errno.h>
#include <linux/dstrace.h>

#include <dstrace/recorder.h>

#include "base/backend.h"
#include "source/triggers.h"

/* A handle, which may be copied. */
struct source {
	const struct source_ops *ops; /* NULL until it is open */
	int fd;			      /* readable when there is something to pump */
	void *state;		      /* private to @ops */
};

/* Of DSTRACE_REGION_CONTROL, in every source. The struct need not be at the start of this page. */
#define CONTROL_SIZE 4096

/* What join() returns when it may not ptrace the thread. */
#define SOURCE_NO_PTRACE (-ECHILD)

enum look_request {
	LOOK_ASK,      /* the thread is to log a look */
	LOOK_WAKE,     /* the same, though it is at rest */
	LOOK_WITHDRAW, /* that request */
};

struct source_ops {
	/* Refuses what it can never do. It may settle @options->kind. */
	int (*open)(struct source *source, struct dstrace_recorder_options *options,
		    struct dstrace_error *error);
	/* Whether it has @backend, and with what abilities. It must not offer one that it lacks. */
	int (*describe)(const struct source *source, const struct backend *backend,
			struct dstrace_ioc_info *info, struct dstrace_error *error);
	void (*close)(const struct source *source);

	/* In the child of a fork. Here and below, a failure leaves its reason in @why. */
	int (*attach_child)(const struct source *source, const struct dstrace_ioc_attach *request,
			    char why[DSTRACE_TEXT_SIZE]);
	/* Then this, like execvp(). It returns only a negative errno. */
	int (*execute)(const struct source *source, char *const *argv);
	/* A running thread of another process. -EEXIST if it is traced already. */
	int (*join)(const struct source *source, const struct dstrace_ioc_attach *request,
		    char why[DSTRACE_TEXT_SIZE]);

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
	/* False if that cannot be done now, or it is too late to withdraw. */
	bool (*look)(const struct source *source, uint32_t id, enum look_request request);

	/* Its data rings are not locked, and hold journals, which the recorder turns into PT. */
	bool writes_journal;

	/* The rest are NULL in a source that lacks them. */

	/* Gets ready for tracers such as @request asks for. */
	int (*begin)(const struct source *source, const struct backend *backend,
		     const struct dstrace_ioc_attach *request, struct dstrace_error *error);
	/* For every tracer, before the first is made. */
	int (*set_triggers)(const struct source *source, const struct triggers *triggers,
			    struct dstrace_error *error);
	/* With @set_triggers. */
	uint64_t (*start_hits)(const struct source *source);
	/* The caller, its tracee or a CPU. */
	int (*attach)(const struct source *source, const struct dstrace_ioc_attach *request,
		      char why[DSTRACE_TEXT_SIZE]);
	/* With @attach: DSTRACE_IOC_START, _STOP or _FLUSH, for a tracer or DSTRACE_ALL. */
	int (*control)(const struct source *source, unsigned long command, uint32_t id,
		       struct dstrace_error *error);
	/* A saved page that is in no log. False if there is none. */
	bool (*next_code)(const struct source *source, struct dstrace_ioc_code *request);
	/* As DSTRACE_IOC_FILE. False if that fails. */
	bool (*next_file)(const struct source *source, struct dstrace_ioc_file *file);
	/* The state of a tracer's thread, with all its data in the ring. False if it is running. */
	bool (*peek)(const struct source *source, uint32_t id, struct dstrace_log_moment *moment);
};

/* Opens the source that @options->flags ask for. */
int source_open_for(struct source *source, struct dstrace_recorder_options *options,
		    struct dstrace_error *error);

/* Fills in @info, and fails unless @source can trace with @backend. */
int source_check_backend(const struct source *source, const struct backend *backend,
			 struct dstrace_ioc_info *info, struct dstrace_error *error);

static inline int source_open(struct source *source, const struct source_ops *ops,
			      struct dstrace_recorder_options *options, struct dstrace_error *error)
{
	int result = ops->open(source, options, error);

	source->ops = result ? NULL : ops;
	return result;
}

/* Does nothing to one that is not open. */
static inline void source_close(struct source *source)
{
	if (source->ops)
		source->ops->close(source);
	source->ops = NULL;
}

#endif
