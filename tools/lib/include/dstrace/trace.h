/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Reading a recording, made by dstrace or by perf.
 *
 * An open trace knows its threads and their mappings. A cursor walks its items:
 * batches of branches or samples, gaps and switches.
 */
#ifndef DSTRACE_TRACE_H
#define DSTRACE_TRACE_H

#include <dstrace/base.h>

struct dstrace_trace;
struct dstrace_cursor;
struct dstrace_moment;

/* The mappings of a process at one moment. NULL has none. */
struct dstrace_space;

/*
 * A sample of perf's may have a branch stack: the few branches that the CPU had last noted, as in
 * Intel's LBR. What ran between two samples is not known.
 */
enum dstrace_branch_stack_kind {
	DSTRACE_BRANCH_STACK_ALL = 1 << 0, /* the last taken branches, with straight code between */
	DSTRACE_BRANCH_STACK_SOME = 1 << 1,  /* the last of some types, such as calls */
	DSTRACE_BRANCH_STACK_CALLS = 1 << 2, /* the calls that had not returned: no history */
};

struct dstrace_trace_info {
	size_t size;
	enum dstrace_trace_kind kind;
	unsigned int flags; /* enum dstrace_trace_flags */
	size_t threads;
	bool timed; /* branches have times of their own, from timing packets of PT */

	uint64_t branch_stacks; /* each enum dstrace_branch_stack_kind that its samples have */

	/* In a branch trace of perf's: how many samples dstrace_trace_open_samples() would give. */
	uint64_t samples_beside;
	/* What else the file holds that cannot be read, such as "an Arm SPE trace"; or NULL. */
	const char *undecoded;
};

/* A thread id that was used twice gives two threads. */
struct dstrace_thread {
	size_t size;
	size_t index;
	pid_t pid;
	pid_t tid;	  /* 0 is the idle task, and -1 unknown */
	const char *name; /* the last that it had, or "" */
	/*
	 * Records, or bytes of the hardware's PT, that a flight recorder did not keep. Emulation
	 * has a record for each branch, and a few others.
	 */
	uint64_t overwritten;
};

/* A user-mode trace has 0 for each kernel address. These tell that from a null pointer. */
enum dstrace_branch_flags {
	DSTRACE_BRANCH_FROM_HIDDEN = 1 << 0,
	DSTRACE_BRANCH_TO_HIDDEN = 1 << 1,
	DSTRACE_BRANCH_FROM_OUTSIDE = 1 << 2, /* of the ranges or the mode that PT traced */

	/* In a branch stack. */
	DSTRACE_BRANCH_SAMPLED = 1 << 8,    /* every entry has this */
	DSTRACE_BRANCH_EMPTY = 1 << 9,	    /* no branch: the CPU had not filled the entry */
	DSTRACE_BRANCH_PREDICTED = 1 << 10, /* with neither of these two, the CPU did not say */
	DSTRACE_BRANCH_MISPREDICTED = 1 << 11,
	DSTRACE_BRANCH_IN_TRANSACTION = 1 << 12,
	DSTRACE_BRANCH_ABORT = 1 << 13,	     /* of a transaction */
	DSTRACE_BRANCH_WRONG_PATH = 1 << 14, /* taken in speculation, and then undone */
};

/* The flags of an entry in a branch stack also hold two numbers. */
#define DSTRACE_BRANCH_TYPE_SHIFT   24
#define DSTRACE_BRANCH_CYCLES_SHIFT 32

/* perf's PERF_BR_*, or 16 + PERF_BR_NEW_*; 0 if unknown. */
static inline unsigned int dstrace_branch_type(uint64_t flags)
{
	return (flags >> DSTRACE_BRANCH_TYPE_SHIFT) & 0xff;
}

/* Since the entry before; 0 if unknown. The CPU stops counting at 65,535. */
static inline unsigned int dstrace_branch_cycles(uint64_t flags)
{
	return (flags >> DSTRACE_BRANCH_CYCLES_SHIFT) & 0xffff;
}

/* These come in arrays, so the layout is fixed. */
struct dstrace_branch {
	uint64_t from;
	uint64_t to;
	uint64_t flags; /* enum dstrace_branch_flags */
};

enum dstrace_sample_flags {
	DSTRACE_SAMPLE_EXACT = 1 << 0, /* else the instruction is one after that of the event */
	DSTRACE_SAMPLE_HAS_ADDRESS = 1 << 1,
	DSTRACE_SAMPLE_HAS_LATENCY = 1 << 2,
	DSTRACE_SAMPLE_TIMED = 1 << 3, /* else its time is that by which it had happened */
};

/* In perf's order. */
enum dstrace_register {
	DSTRACE_REG_AX,
	DSTRACE_REG_BX,
	DSTRACE_REG_CX,
	DSTRACE_REG_DX,
	DSTRACE_REG_SI,
	DSTRACE_REG_DI,
	DSTRACE_REG_BP,
	DSTRACE_REG_SP,
	DSTRACE_REG_IP,
	DSTRACE_REG_FLAGS,
	DSTRACE_REG_R8, /* and so on, to R15 */
	DSTRACE_REG_COUNT = DSTRACE_REG_R8 + 8,
};

/* These come in arrays, so the layout is fixed. */
struct dstrace_sample {
	uint64_t ip;
	uint64_t address;		       /* of the data */
	uint64_t latency;		       /* in cycles */
	uint64_t data_source;		       /* a union perf_mem_data_src; 0 if unknown */
	uint64_t time;			       /* in ns */
	uint32_t flags;			       /* enum dstrace_sample_flags */
	uint32_t register_mask;		       /* a bit for each of @registers that is known */
	uint64_t registers[DSTRACE_REG_COUNT]; /* after the instruction */
};

enum dstrace_item_type {
	DSTRACE_ITEM_BRANCHES,
	DSTRACE_ITEM_GAP,
	DSTRACE_ITEM_SWITCH,
	DSTRACE_ITEM_PTWRITE,
	DSTRACE_ITEM_SAMPLES,
	DSTRACE_ITEM_MOMENT, /* only for a cursor that asks */
};

struct dstrace_item {
	size_t size;
	enum dstrace_item_type type;
	int cpu;       /* or -1 */
	uint64_t time; /* in ns, by which it had all happened; 0 if unknown */
	const struct dstrace_thread *thread;
	const char *thread_name; /* at that time */

	/* DSTRACE_ITEM_BRANCHES, and the space for DSTRACE_ITEM_PTWRITE */
	const struct dstrace_branch *branches;
	size_t count;
	const struct dstrace_space *space;

	/* DSTRACE_ITEM_GAP */
	enum dstrace_loss loss;
	uint64_t lost; /* records, or bytes of PT; 0 if unknown */

	/* DSTRACE_ITEM_SWITCH */
	enum dstrace_sched sched;
	uint64_t wait_ns;

	/* DSTRACE_ITEM_GAP: names what is missing, for as long as the trace lasts; or NULL. */
	const char *cause;

	/* DSTRACE_ITEM_PTWRITE */
	uint64_t address; /* of the instruction; 0 if unknown */
	uint64_t payload;

	/* DSTRACE_ITEM_SAMPLES, with @count and @space */
	const struct dstrace_sample *samples;
	/* Its name, which lasts as long as the trace. No two events have the same pointer. */
	const char *event;

	/* Mappings were lost earlier in the recording, in any thread, so names may be wrong. */
	bool mappings_lost;

	/* DSTRACE_ITEM_MOMENT, with @space; see <dstrace/moments.h>. */
	const struct dstrace_moment *moment;

	/* DSTRACE_ITEM_SAMPLES. A sample that has a branch stack is alone in its item. */
	const struct dstrace_branch *branch_stack; /* the oldest first */
	size_t branch_stack_count;
	uint64_t branch_stack_kind; /* an enum dstrace_branch_stack_kind, or 0 */
};

/*
 * An ELF program, library or core file. Any other file is flat: code alone, with its first byte at
 * @base. These come in arrays, so the layout is fixed.
 */
struct dstrace_image {
	const char *path;
	uint64_t base; /* where its first page was loaded; 0 for the addresses in the file */
};

enum dstrace_image_flags {
	DSTRACE_IMAGE_HAS_BASE = 1 << 0, /* a flat file may be at 0 */
	DSTRACE_IMAGE_PART = 1 << 1, /* only these bytes are at the base; even ELF is then flat */
};

/* More about an image. These come in arrays, so the layout is fixed. */
struct dstrace_image_part {
	uint64_t flags; /* enum dstrace_image_flags */
	uint64_t offset;
	uint64_t size; /* 0 for the rest of the file */
};

struct dstrace_raw_pt {
	size_t size;
	const struct dstrace_image *images; /* where they overlap, the later one counts */
	size_t image_count;
	unsigned int cpu_family; /* for the workarounds of its errata; 0 if unknown */
	unsigned int cpu_model;
	unsigned int cpu_stepping;
	const struct dstrace_image_part *parts; /* NULL, or one for each image */
};

enum dstrace_decoder {
	DSTRACE_DECODER_FAST,	/* leaves what is rare to libipt, and gives the same results */
	DSTRACE_DECODER_LIBIPT, /* alone, as a reference */
};

#define DSTRACE_JOBS_MAX 64

enum dstrace_decoding_flags {
	/*
	 * Cursors use the threads too, and only the ends of batches may differ. The threads
	 * last until the cursor is closed, which must be before the trace is.
	 */
	DSTRACE_DECODE_AHEAD = 1 << 0,
};

/* How Processor Trace is decoded. */
struct dstrace_decoding {
	size_t size;
	enum dstrace_decoder decoder;
	unsigned int jobs; /* threads that count edges; 0 for one a CPU, up to 4 */
	uint64_t flags;	   /* enum dstrace_decoding_flags */
};

struct dstrace_cursor_options {
	size_t size;
	/* NULL for every item of every thread, in the order of the recording. */
	const struct dstrace_thread *thread;
	/* With a thread: start this many branches or samples before its end; 0 for all. */
	uint64_t last;
	/* Include switches, and the gaps that lost nothing else. */
	bool switches;
	/* Items need only rough times, which is faster for PT that has MTC or CYC packets. */
	bool untimed;
	/* Has no effect. It fills what older callers have as padding. */
	bool unused[6];
	/* Include moments, each at its place among the branches. */
	bool moments;
};

/*
 * A file that is cut or damaged opens if any of it can be read: see dstrace_trace_check().
 * The path "-" is standard input. A pipe is read to its end. That, and what zstd has
 * compressed, is unpacked into a file with no name in $TMPDIR or /var/tmp.
 * @path may be a folder of perf record --kcore or --threads, or the file "data" in one.
 */
DSTRACE_API int dstrace_trace_open(const char *path, struct dstrace_trace **trace,
				   struct dstrace_error *error);

/* The same, for the samples of a file that may have a branch trace too. -ENODATA if it has none. */
DSTRACE_API int dstrace_trace_open_samples(const char *path, struct dstrace_trace **trace,
					   struct dstrace_error *error);

/* @fd stays the caller's, who may close it at once. @name is for messages. */
DSTRACE_API int dstrace_trace_open_fd(int fd, const char *name, struct dstrace_trace **trace,
				      struct dstrace_error *error);

/* A file of bare PT packets. It has one thread, whose id is -1, and no times. */
DSTRACE_API int dstrace_trace_open_raw_pt(const char *path, const struct dstrace_raw_pt *options,
					  struct dstrace_trace **trace,
					  struct dstrace_error *error);

/* Ends the life of all that came from @trace, which may be NULL. */
DSTRACE_API void dstrace_trace_close(struct dstrace_trace *trace);

/*
 * Fails with -EBADMSG, naming the offset, if the file has been found cut or damaged. Damage to the
 * trace itself is a gap to a cursor, and is found only when it is read: so call this after reading.
 */
DSTRACE_API int dstrace_trace_check(const struct dstrace_trace *trace, struct dstrace_error *error);

DSTRACE_API const struct dstrace_trace_info *dstrace_trace_info(const struct dstrace_trace *trace);

/* Holds for the cursors and counts that are begun afterwards. */
DSTRACE_API int dstrace_trace_set_decoding(struct dstrace_trace *trace,
					   const struct dstrace_decoding *decoding,
					   struct dstrace_error *error);

/* NULL past the last thread. */
DSTRACE_API const struct dstrace_thread *dstrace_trace_thread(const struct dstrace_trace *trace,
							      size_t index);

/* Calls @report for each kind of PT packet, and for "bytes", "TNT-bits" and "bad". */
DSTRACE_API int dstrace_trace_count_packets(struct dstrace_trace *trace,
					    void (*report)(void *context, const char *name,
							   uint64_t count),
					    void *context, struct dstrace_error *error);

DSTRACE_API int dstrace_cursor_open(struct dstrace_trace *trace,
				    const struct dstrace_cursor_options *options,
				    struct dstrace_cursor **cursor, struct dstrace_error *error);

/* Returns 1 and an item that lasts until the next call, 0 at the end, or a negative errno. */
DSTRACE_API int dstrace_cursor_next(struct dstrace_cursor *cursor, const struct dstrace_item **item,
				    struct dstrace_error *error);

/* Roughly how far into the recording @cursor is, from 0 to 1. */
DSTRACE_API double dstrace_cursor_progress(const struct dstrace_cursor *cursor);

/* @cursor may be NULL. */
DSTRACE_API void dstrace_cursor_close(struct dstrace_cursor *cursor);

#endif
