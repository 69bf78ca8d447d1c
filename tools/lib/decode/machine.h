/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The traced machine, as a recording tells of it: threads, processes and the
 * code that they mapped. It is built once, in order, and keeps its past. A
 * position says how far into the recording something is.
 */
#ifndef DSTRACE_DECODE_MACHINE_H
#define DSTRACE_DECODE_MACHINE_H

#include "base/array.h"
#include "base/binary.h"
#include "base/table.h"
#include "decode/space.h"

enum object_kind {
	OBJECT_FILE,
	OBJECT_VDSO,
	OBJECT_ANONYMOUS,
	OBJECT_KERNEL, /* or one of its modules */
};

/* Something that was mapped, once for each path and build id. */
struct object {
	size_t index;
	enum object_kind kind;
	const char *path;
	struct build_id build_id;
	struct object *same_hash;
};

struct change {
	uint64_t position;
	const void *value;
};

typedef ARRAY(struct change) history_t;

struct task {
	struct dstrace_thread thread;
	uint64_t born;
	struct task *earlier; /* with the same tid */
	history_t names;
	ARRAY(uint64_t) tails; /* where each chain of its steps ends, oldest first */
};

struct bytes {
	void *at;
	size_t size;
};

/* It starts as all zeros. */
struct machine {
	struct arena arena;
	ARRAY(struct task *) tasks;
	struct table tasks_by_tid;  /* the latest */
	struct table spaces_by_pid; /* a history_t each */
	struct table objects_by_hash;
	size_t objects;
	const struct dstrace_space *kernel;
	ARRAY(struct bytes) vdso_images;
	ARRAY(struct bytes) kallsyms; /* the parts of a zstd stream */
};

struct mapping {
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	enum object_kind kind;
	const char *path;
	struct build_id build_id;
};

/* While building. NULL and false say that there is no memory. @pid may be -1, for unknown. */
struct task *machine_task(struct machine *machine, pid_t pid, pid_t tid);
bool machine_name(struct machine *machine, uint64_t position, pid_t pid, pid_t tid,
		  const char *name);
bool machine_new_thread(struct machine *machine, uint64_t position, pid_t pid, pid_t tid,
			pid_t parent_tid);
bool machine_set_space(struct machine *machine, uint64_t position, pid_t pid,
		       const struct dstrace_space *space);
bool machine_map(struct machine *machine, uint64_t position, pid_t pid,
		 const struct mapping *mapping);

/* Gives @id to the objects at @path that have none. */
void machine_set_build_id(struct machine *machine, const char *path, const struct build_id *id);

const struct task *machine_task_at(const struct machine *machine, uint64_t position, pid_t tid);
const struct dstrace_space *machine_space_at(const struct machine *machine, uint64_t position,
					     pid_t pid);
const char *task_name_at(const struct task *task, uint64_t position);

/* Leaves it empty. */
void machine_clear(struct machine *machine);

#endif
