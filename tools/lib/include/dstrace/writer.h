/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Writing a recording, which is a perf.data file.
 *
 * Open, then commit once the traced program has started, then close. Events
 * may be added from the open on, in the order in which they happened; times
 * are CLOCK_MONOTONIC in ns. Once a write has failed, every later call fails
 * in the same way, and what was written before stays readable.
 *
 * A recording never fills its disk. When it can grow no more, each live thread
 * gets a DSTRACE_LOSS_NO_ROOM gap, and the close still makes a whole file. From
 * then on calls fail with -ENOSPC, -EDQUOT or -EFBIG; but not once a recorder
 * has pumped into the writer, since that ends its trace and says so itself.
 */
#ifndef DSTRACE_WRITER_H
#define DSTRACE_WRITER_H

#include <dstrace/base.h>

struct dstrace_writer;

struct dstrace_writer_options {
	size_t size;
	enum dstrace_trace_kind kind;
	unsigned int flags; /* enum dstrace_trace_flags */
	unsigned int cpu_family;
	unsigned int cpu_model;
	unsigned int cpu_stepping;
	char *const *command_line; /* ends with NULL; may be NULL */
	struct dstrace_pt_setup pt;
	struct dstrace_pebs_setup pebs;
	uint64_t max_size; /* of the file, in bytes; or 0 */
	bool compress;	   /* with zstd; perf reads PT only after 'zstd -d' */
};

/* What keeps a recording from growing. */
enum dstrace_limit {
	DSTRACE_LIMIT_MAX_SIZE = 1,
	DSTRACE_LIMIT_RLIMIT, /* RLIMIT_FSIZE */
	DSTRACE_LIMIT_DISK,   /* a reserve stays free there */
	DSTRACE_LIMIT_QUOTA,  /* likewise */
};

struct dstrace_writer_status {
	size_t size;
	uint64_t bytes; /* in the file */
	int fd;		/* of the file, for dstrace_trace_open_fd(); it stays the writer's */

	/* 0 and "", until something has been left out for lack of room. */
	enum dstrace_limit limit;
	const char *limit_reason; /* the cause and the fix */

	/* After the finish: where the recording is, if that is not its path; or NULL. */
	const char *moved_to;
	bool rescued; /* it had been removed or replaced, and is now a new file */
};

/* Whom an event concerns, and where and when it happened. */
struct dstrace_origin {
	size_t size;
	pid_t pid;
	pid_t tid; /* 0 is the idle task, and -1 unknown */
	int cpu;   /* or -1 */
	uint64_t time;
};

struct dstrace_writer_mapping {
	size_t size;
	uint64_t start;
	uint64_t length;
	uint64_t offset; /* in the file, in bytes */
	uint32_t major;
	uint32_t minor;
	uint64_t inode;
	uint32_t prot;	  /* PROT_* */
	uint32_t flags;	  /* MAP_* */
	const char *path; /* "[vdso]" for the vDSO; NULL or "" for anonymous memory */
};

/* Checks that @path can be written, but changes nothing there before the commit. */
DSTRACE_API int dstrace_writer_open(const char *path, const struct dstrace_writer_options *options,
				    struct dstrace_writer **writer, struct dstrace_error *error);

/* @fd is an empty file, open for reading and writing. It stays the caller's. */
DSTRACE_API int dstrace_writer_open_fd(int fd, const struct dstrace_writer_options *options,
				       struct dstrace_writer **writer, struct dstrace_error *error);

/* Renames FILE to FILE.old and puts the recording at FILE. A descriptor needs no commit. */
DSTRACE_API int dstrace_writer_commit(struct dstrace_writer *writer, struct dstrace_error *error);

/* Makes everything so far readable, by perf too, should the recorder die. */
DSTRACE_API int dstrace_writer_flush(struct dstrace_writer *writer, struct dstrace_error *error);

/* Lasts until the next call for @writer. */
DSTRACE_API const struct dstrace_writer_status *
dstrace_writer_status(struct dstrace_writer *writer);

/*
 * Adds the index to a committed recording, after which it takes no more events. If the file has
 * been removed or replaced meanwhile, it is kept under a name that is free: see the status.
 */
DSTRACE_API int dstrace_writer_finish(struct dstrace_writer *writer, struct dstrace_error *error);

/*
 * Frees @writer, even on failure. A recording that was never committed is discarded. One that was
 * not finished is finished now, and if it is then not at its path, -ESTALE says where it is.
 * @writer may be NULL.
 */
DSTRACE_API int dstrace_writer_close(struct dstrace_writer *writer, struct dstrace_error *error);

/* Names a thread. An exec also empties the address space of its process. */
DSTRACE_API int dstrace_writer_comm(struct dstrace_writer *writer, const struct dstrace_origin *at,
				    const char *name, bool exec, struct dstrace_error *error);

/* @child inherits the name of its parent and, if it is a new process, the mappings. */
DSTRACE_API int dstrace_writer_fork(struct dstrace_writer *writer,
				    const struct dstrace_origin *child, pid_t parent_pid,
				    pid_t parent_tid, struct dstrace_error *error);

DSTRACE_API int dstrace_writer_exit(struct dstrace_writer *writer, const struct dstrace_origin *at,
				    struct dstrace_error *error);

/* A mapping of code, or for PEBS of data. Its build id is read now, so call this soon. */
DSTRACE_API int dstrace_writer_mmap(struct dstrace_writer *writer, const struct dstrace_origin *at,
				    const struct dstrace_writer_mapping *mapping,
				    struct dstrace_error *error);

/*
 * A copy of anonymous executable memory, for PT; add its mapping first. In a
 * writable mapping it holds for the data before it, and otherwise for that after.
 */
DSTRACE_API int dstrace_writer_code(struct dstrace_writer *writer, const struct dstrace_origin *at,
				    uint64_t address, const void *bytes, size_t size,
				    struct dstrace_error *error);

/*
 * Saves the symbols of the kernel and its modules; call it before any data.
 * @root holds proc/ and sys/, and is "/" for the running kernel. -EPERM says that
 * the kernel hides its addresses; the recording can go on without them.
 *
 * For PT it saves their code too, so call it once tracing has started and has
 * patched the kernel. -EPERM then also says that proc/kcore is unreadable.
 */
DSTRACE_API int dstrace_writer_kernel_symbols(struct dstrace_writer *writer, const char *root,
					      struct dstrace_error *error);

/*
 * Trace of one thread, in the hardware's format, all made by @at->time. BTS and PEBS
 * come in whole records. PT may be cut anywhere, and goes on from the thread's data
 * before (for tids 0 and -1, on that CPU); at first and after a gap, from a PSB.
 */
DSTRACE_API int dstrace_writer_data(struct dstrace_writer *writer, const struct dstrace_origin *at,
				    const void *data, size_t bytes, struct dstrace_error *error);

/* @wait_ns is the time spent runnable before a switch in, and 0 for a switch out. */
DSTRACE_API int dstrace_writer_switch(struct dstrace_writer *writer,
				      const struct dstrace_origin *at, enum dstrace_sched reason,
				      uint64_t wait_ns, struct dstrace_error *error);

/* @lost counts records, or bytes of PT, and is 0 if their number is unknown. */
DSTRACE_API int dstrace_writer_gap(struct dstrace_writer *writer, const struct dstrace_origin *at,
				   enum dstrace_loss reason, uint64_t lost,
				   struct dstrace_error *error);

/* A flight recorder overwrote the oldest @records, or bytes of PT. Calls add up. */
DSTRACE_API int dstrace_writer_overwritten(struct dstrace_writer *writer,
					   const struct dstrace_origin *at, uint64_t records,
					   struct dstrace_error *error);

#endif
