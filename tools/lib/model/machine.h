/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The traced machine, as a recording describes it: threads, processes and the code that they
 * mapped. It is built once, in the order of the recording, and keeps every earlier state. A
 * position is a point in that order; each look-up names the position that it asks about.
 */
#ifndef DSTRACE_MODEL_MACHINE_H
#define DSTRACE_MODEL_MACHINE_H

#include "base/array.h"
#include "base/binary.h"
#include "base/digest.h"
#include "base/table.h"
#include "model/space.h"
#include "model/versions.h"

enum object_kind {
	OBJECT_FILE,
	OBJECT_VDSO,
	OBJECT_ANONYMOUS,
	OBJECT_KERNEL, /* or one of its modules */
	OBJECT_FLAT,   /* bytes of code that are in memory, with no names */
};

struct kernel_era {
	uint64_t end; /* a position */
	const struct dstrace_space *space;
	struct table dated; /* what kernel_code_date() has made of each space */
};

struct bytes {
	void *at;
	size_t size;
};

/* What was mapped, once for each path and content; for PT, anonymous memory each time. */
struct object {
	size_t index;
	enum object_kind kind;
	const char *path;
	struct build_id build_id;
	struct file_proof proof;
	struct bytes flat;  /* of OBJECT_FLAT; they outlast the machine */
	bool writable;	    /* anonymous memory alone */
	bool patched;	    /* a file's code that may have been changed, and nothing says how */
	bool runs;	    /* some mapping of it is executable */
	bool retired;	    /* @symbol is about to go */
	const char *symbol; /* of code that the kernel has generated: its name, or ""; else NULL */
	struct object *same_hash;
};

/* A copy that has some of a page, and what was mapped there when it was taken. */
struct copied_page {
	const struct code_copy *copy;
	const struct object *object;
	const struct copied_page *older;
};

struct change {
	uint64_t position;
	const void *value;
	bool begins; /* of a space: a fork or an exec made it */
};

typedef ARRAY(struct change) history_t;

struct recorded_task {
	struct dstrace_thread thread;
	uint64_t born;
	const struct dstrace_thread *creator; /* or NULL */
	history_t names;
	ARRAY(uint64_t) tails; /* where each chain of its steps ends, oldest first */
};

/* Over a whole recording. docs/file-format.md has the memory that each takes. */
#define MACHINE_MOST_THREADS  1000000
#define MACHINE_MOST_MAPPINGS 2000000

/* It starts as all zeros. */
struct machine {
	struct arena arena;
	ARRAY(struct recorded_task *) tasks;
	struct table tasks_by_tid;  /* a history_t each */
	struct table spaces_by_pid; /* likewise */
	size_t mappings;
	struct table displaced_by_pid; /* a space of the text that other mappings have replaced */
	ARRAY(struct move *) moves;
	struct table objects_by_hash;
	size_t objects;
	const struct dstrace_space *kernel; /* in the last era */
	ARRAY(struct kernel_era) kernel_eras;
	const struct object *kernel_nameless;
	uint64_t kernel_copied; /* the time when its symbols and code had been saved, or 0 */
	ARRAY(struct bytes) vdso_images;
	ARRAY(struct bytes) kallsyms; /* the parts of a zstd stream */

	struct finder *finder; /* of the mapped files; may be NULL, and outlasts machine_clear() */
	bool needs_code;       /* decoding reads it */
	const char *unmapped_advice; /* for code that ran where nothing is mapped, or NULL */
	struct table copies_by_page; /* the newest struct copied_page */
	struct versions versions;
	const struct dstrace_space *dumped; /* code in a core file, which outranks mappings */
};

/* Canonical, with 5-level paging too: a smashed pointer is not mistaken for the kernel. */
static inline bool is_kernel_address(uint64_t address)
{
	return address >> 56 == 0xff;
}

struct mapping {
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	enum object_kind kind;
	const char *path;
	struct build_id build_id;
	struct file_proof proof;
	struct bytes flat;
	bool writable;
	bool patched;
	bool runs;
	bool unmaps; /* it leaves a hole */
};

/* With no record of writes: whether a file's code, as it comes to @space, may have been changed. */
bool mapping_may_be_patched(const struct dstrace_space *space, const struct mapping *mapping);

/*
 * While building. NULL and false say that there is no memory, or that a limit is reached.
 * @pid may be -1, for unknown.
 */
struct recorded_task *machine_task(struct machine *machine, pid_t pid, pid_t tid);
bool machine_name(struct machine *machine, uint64_t position, pid_t pid, pid_t tid,
		  const char *name);
bool machine_new_thread(struct machine *machine, uint64_t position, pid_t pid, pid_t tid,
			pid_t parent_tid);
bool machine_set_space(struct machine *machine, uint64_t position, pid_t pid,
		       const struct dstrace_space *space);
bool machine_map(struct machine *machine, uint64_t position, pid_t pid,
		 const struct mapping *mapping);
bool machine_map_dumped(struct machine *machine, const struct mapping *mapping);
/* After a fork or an exec. */
bool machine_begin_process(struct machine *machine, uint64_t position, pid_t pid,
			   const struct dstrace_space *space);
/* Of one process, or of all if @pid is -1. */
bool machine_forget_mappings(struct machine *machine, uint64_t position, pid_t pid);
bool machine_add_copy(struct machine *machine, const struct code_copy *copy);

/* Gives @id to the objects at @path that have none. */
void machine_set_build_id(struct machine *machine, const char *path, const struct build_id *id);

struct recorded_task *machine_task_at(const struct machine *machine, uint64_t position, pid_t tid);
const struct dstrace_space *machine_space_at(const struct machine *machine, uint64_t position,
					     pid_t pid);
const char *task_name_at(const struct recorded_task *task, uint64_t position);

/* The copy that holds for @address in the anonymous @object, or in the kernel if that is NULL. */
const struct code_copy *machine_copy_at(const struct machine *machine, uint64_t position, pid_t pid,
					const struct object *object, uint64_t address);

/* Forgets all that was built. */
void machine_clear(struct machine *machine);

#endif
