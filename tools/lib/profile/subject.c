// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <fnmatch.h>
#include <limits.h>

#include "base/error.h"
#include "profile/subject.h"

static bool may_be_program(const struct object *object)
{
	return object && object->kind == OBJECT_FILE &&
	       fnmatch("ld-*.so*", basename(object->path), 0) != 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): the tree is balanced */
static const struct object *lowest_program(const struct dstrace_space *space)
{
	const struct object *found;

	if (!space)
		return NULL;
	found = lowest_program(space->lower);
	if (!found && may_be_program(space->object))
		found = space->object;
	return found ? found : lowest_program(space->higher);
}

/* An exec empties the space, and only the loader may be mapped before the program. */
static const struct object *last_program(const history_t *spaces)
{
	const struct object *program = NULL;
	bool empty = true;

	for (size_t i = 0; spaces && i < spaces->count; i++) {
		const struct dstrace_space *space = spaces->at[i].value;
		const struct object *file = empty ? lowest_program(space) : NULL;

		if (file)
			program = file;
		empty = !space || (empty && !file);
	}
	return program;
}

static int find_program(const struct dstrace_trace *trace, const struct object **subject,
			struct dstrace_error *error)
{
	const struct machine *machine = &trace->machine;
	pid_t first = -1;

	*subject = NULL;
	for (size_t i = 0; i < machine->tasks.count; i++) {
		const struct recorded_task *task = machine->tasks.at[i];
		const struct object *program =
			last_program(table_get(&machine->spaces_by_pid, task->thread.pid));

		if (program && !*subject) {
			*subject = program;
			first = task->thread.pid;
		} else if (program && !task->creator && task->thread.pid != first) {
			/* A trace of CPUs has processes that are not its descendants. */
			*subject = NULL;
			break;
		}
	}
	if (*subject)
		return 0;
	return dstrace_fail(error, -ENOENT,
			    "%s has no main program. Name a program or library with --object.",
			    trace->records.name);
}

/* How well @name, which leads to the file @resolved, fits @path; 0 for not at all. */
static int fit(const char *path, const char *name, const char *resolved)
{
	const char *base = basename(path);
	size_t length = strlen(name);

	if (!strcmp(path, name) || !strcmp(path, resolved))
		return 3;
	if (!length || strncmp(base, name, length) != 0)
		return 0;
	/* "libc" and "libc.so" both stand for libc.so.6. */
	return !base[length] ? 2 : base[length] == '.';
}

static int find_named(const struct dstrace_trace *trace, const char *name,
		      const struct object **subject, struct dstrace_error *error)
{
	const struct table *objects = &trace->machine.objects_by_hash;
	const struct object *rival = NULL;
	char resolved[PATH_MAX];
	int best = 0;

	if (!realpath(name, resolved))
		*resolved = '\0';
	for (size_t i = 0; i < objects->room; i++) {
		for (const struct object *object = objects->slots[i].value; object;
		     object = object->same_hash) {
			int rank =
				object->kind == OBJECT_FILE ? fit(object->path, name, resolved) : 0;

			if (rank && rank >= best) {
				rival = rank == best ? *subject : NULL;
				*subject = object;
				best = rank;
			}
		}
	}
	if (!best)
		return dstrace_fail(
			error, -ENOENT,
			"no file named '%s' is mapped in %s. 'dstrace show' names those that ran.",
			name, trace->records.name);
	if (rival && !strcmp(rival->path, (*subject)->path))
		return dstrace_fail(error, -ENOTUNIQ,
				    "%s holds two builds of %s. Record each by itself.",
				    trace->records.name, rival->path);
	if (rival)
		return dstrace_fail(error, -ENOTUNIQ, "'%s' may be %s or %s. Give its whole path.",
				    name, rival->path, (*subject)->path);
	return 0;
}

int subject_find(const struct dstrace_trace *trace, const char *name, const struct object **subject,
		 struct dstrace_error *error)
{
	return name ? find_named(trace, name, subject, error) : find_program(trace, subject, error);
}
