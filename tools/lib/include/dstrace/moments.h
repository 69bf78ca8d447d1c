/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * A moment is the state of one thread at one place in its trace: at a signal, at its end, or when
 * the recorder was asked to look. Branches alone tell neither the last instruction nor old callers.
 */
#ifndef DSTRACE_MOMENTS_H
#define DSTRACE_MOMENTS_H

#include <dstrace/trace.h>
#include <dstrace/writer.h>

/* The values of these enums are stored in recordings. */

enum dstrace_moment_kind {
	DSTRACE_MOMENT_FAULT = 1, /* an instruction raised a signal, and a handler took it */
	DSTRACE_MOMENT_FATAL,	  /* the thread took an unhandled signal that dumps core */
	DSTRACE_MOMENT_LOOK, /* by dstrace_recorder_look(); or at Ctrl-C and the like, with @signal
			      */
	DSTRACE_MOMENT_STOP, /* it has reached a stop */
	DSTRACE_MOMENT_EXIT, /* its process ends with @status; no registers are known */
};

/* What lies at the address of a fault. */
enum dstrace_memory {
	DSTRACE_MEMORY_UNKNOWN,
	DSTRACE_MEMORY_NULL, /* the first 64 KiB */
	DSTRACE_MEMORY_UNMAPPED,
	DSTRACE_MEMORY_STACK_GUARD,
	DSTRACE_MEMORY_NO_ACCESS,
	DSTRACE_MEMORY_READ_ONLY,
	DSTRACE_MEMORY_NOT_EXECUTABLE,
	DSTRACE_MEMORY_PAST_FILE_END,
	DSTRACE_MEMORY_NOT_CANONICAL,
};

/* The library owns it, and it lasts as long as the trace. */
struct dstrace_moment {
	size_t size;
	enum dstrace_moment_kind kind;
	const struct dstrace_thread *thread;
	const struct dstrace_space *space;
	uint64_t time; /* in ns */
	bool is_32_bit;

	uint32_t register_mask; /* a bit for each of @registers that is known */
	uint64_t registers[DSTRACE_REG_COUNT];

	int signal;	  /* or 0 */
	int code;	  /* its si_code */
	bool has_address; /* of the access that raised SIGSEGV or SIGBUS */
	uint64_t address;
	enum dstrace_memory memory;
	int status; /* as wait() gives it */

	int64_t call; /* the system call that it is blocked in, or -1 */
	uint64_t arguments[6];
	pid_t waits_for; /* the owner of the pthread mutex that it is blocked on, or 0 */

	uint64_t faults; /* of a FAULT: it is the thread's nth. A recording may lack some before it.
			  */
};

/* A frame of the real stack. These come in arrays, so the layout is fixed. */
struct dstrace_real_frame {
	uint64_t address; /* of its next instruction */
	uint64_t stack_pointer;
	uint64_t is_exact; /* 1 if it was interrupted there; else @address is just after a call */
};

/* These come in arrays, so the layout is fixed. */
struct dstrace_stack_part {
	uint64_t address;
	uint64_t size;
	const void *bytes;
};

/*
 * In the order in which they happened. NULL past the last. A flight recorder keeps moments whose
 * branches it has overwritten; a cursor gives those before the thread's first branch.
 */
DSTRACE_API const struct dstrace_moment *dstrace_trace_moment(const struct dstrace_trace *trace,
							      size_t index);

/* Copies what the recording has of the stack at @moment. Returns how many bytes that is. */
DSTRACE_API size_t dstrace_moment_read(struct dstrace_trace *trace,
				       const struct dstrace_moment *moment, uint64_t address,
				       void *bytes, size_t size);

/* Adds a moment after the data so far. Its thread and time are those of @at. */
DSTRACE_API int dstrace_writer_moment(struct dstrace_writer *writer,
				      const struct dstrace_origin *at,
				      const struct dstrace_moment *moment,
				      const struct dstrace_stack_part *stack, size_t parts,
				      struct dstrace_error *error);

#endif
