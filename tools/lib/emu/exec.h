/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Turning an exec of a program into one of the translator, for the recorder's command and for each
 * exec in it. This is also compiled into the translator; see pool.h.
 *
 * The arguments and the environment go to the kernel as they are. All else waits in a pipe, and the
 * spelling of the translator's path tells which descriptor that is.
 */
#ifndef DSTRACE_EMU_EXEC_H
#define DSTRACE_EMU_EXEC_H

#include "emu/exec_limits.h"
#include "emu/program.h"
#include "emu/tracer.h"

/*
 * An exec with this for its arguments always fails. Since Linux 6.8 the file is opened first, so
 * any error but EFAULT is the one that the real exec would give.
 */
#define UNREADABLE_ARGUMENTS (-POOL_PAGE)

#define EXEC_PATH_SIZE 160

struct handover {
	uint32_t tracer;
	int pool; /* opened ahead, since an exec may take privilege away */
	struct own_limits limits;
	bool filtered; /* as in struct space */
	bool writes_to_proc;
	char name[16];
	struct program program;
	char path[PATH_MAX + 32]; /* for AT_EXECFN */
};

struct exec {
	struct handover handover;
	enum program_kind kind;
	int pipe;
	char image_path[EXEC_PATH_SIZE];
};

/* Sets the name that a program gets from @path. */
void exec_name(struct handover *handover, const char *path);

/*
 * Examines the program, which @folder and @path lead to, and sets the tracer's outcome. If it
 * returns true, call exec_hand_over(). If not, leave the exec to the kernel.
 */
bool exec_prepare(struct exec *exec, struct pool *pool, struct emu_tracer *tracer, int folder,
		  const char *path);

/* If it returns true, execute @exec->image_path. Call exec_give_up() if either fails. */
bool exec_hand_over(struct exec *exec, const struct pool *pool);

/* Then go on as after a false exec_prepare(). */
void exec_give_up(struct exec *exec, struct emu_tracer *tracer);

/* For the new translator, which was executed as @image_path. */
bool exec_take_over(struct handover *handover, const char *image_path);

/* Whether @path, which is under /proc, is the recorder's file with that inode. */
bool is_recorder_file(const char *path, uint64_t inode);

#endif
