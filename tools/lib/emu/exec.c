// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "emu/exec.h"

/* These are newer than the headers of Debian 12. */
#define GET_MDWE	      66
#define MDWE_REFUSE_EXEC_GAIN 1

void exec_name(struct handover *handover, const char *path)
{
	const char *name = path;

	while (strchr(name, '/'))
		name = strchr(name, '/') + 1;
	memset(handover->name, 0, sizeof(handover->name));
	for (size_t i = 0; name[i] && i < sizeof(handover->name) - 1; i++)
		handover->name[i] = name[i];
}

/* In another PID namespace, or under another root, the path may name something else. */
bool is_recorder_file(const char *path, uint64_t inode)
{
	struct statx file;

	return !syscall(SYS_statx, AT_FDCWD, path, 0, STATX_INO, &file) && file.stx_ino == inode;
}

static void leave_to_kernel(struct emu_tracer *tracer, enum pool_miss why)
{
	tracer->miss = why;
	shared_store(&tracer->outcome, OUTCOME_NATIVE);
}

/* Four: the program's, the pool's and those of a pipe. */
static bool has_descriptors(void)
{
	int ends[4], count = 0;

	while (count < 4 && !syscall(SYS_pipe2, ends + count, O_CLOEXEC))
		count += 2;
	for (int i = 0; i < count; i++)
		syscall(SYS_close, ends[i]);
	return count == 4;
}

/* It is writable and executable. The kernel would notice only when it is too late to fail. */
static bool refuses_image(void)
{
	return syscall(SYS_prctl, GET_MDWE, 0L, 0L, 0L, 0L) == MDWE_REFUSE_EXEC_GAIN;
}

bool exec_prepare(struct exec *exec, struct pool *pool, struct emu_tracer *tracer, int folder,
		  const char *path)
{
	exec->pipe = exec->handover.pool = -1;
	exec->handover.tracer = tracer->index;
	exec->kind = program_examine(&exec->handover.program, folder, path);
	if (!pool_is_read(pool) || shared_load(&pool->stopped)) {
		if (exec->kind == PROGRAM_LOADABLE)
			syscall(SYS_close, exec->handover.program.fd);
		shared_store(&tracer->outcome, OUTCOME_DETACHED);
	} else if (exec->kind == PROGRAM_LOADABLE && refuses_image()) {
		syscall(SYS_close, exec->handover.program.fd);
		leave_to_kernel(tracer, MISS_SYSTEM_CALL);
	} else if (exec->kind == PROGRAM_LOADABLE) {
		shared_store(&tracer->outcome, OUTCOME_EMULATED);
		return true;
	} else if (exec->kind == PROGRAM_PRIVILEGED) {
		shared_store(&tracer->outcome, OUTCOME_PRIVILEGED);
	} else {
		leave_to_kernel(tracer, has_descriptors() ? MISS_FOREIGN : MISS_NO_DESCRIPTORS);
	}
	return false;
}

/* After the first slash, "./" is a 1 and "/" a 0, from the lowest bit up. Neither leads anywhere.
 */
static void spell_descriptor(char *to, unsigned int fd, const char *path)
{
	*to++ = '/';
	for (; fd; fd >>= 1) {
		if (fd & 1)
			*to++ = '.';
		*to++ = '/';
	}
	while (*path)
		*to++ = *++path;
}

static int spelt_descriptor(const char *path)
{
	unsigned int fd = 0, bit = 1;

	for (path++; *path == '.' || *path == '/'; path++) {
		if (*path == '.')
			fd |= bit;
		else
			bit <<= 1;
	}
	return fd;
}

static int open_pool(const struct pool *pool)
{
	return is_recorder_file(pool->path, pool->inode)
		       ? syscall(SYS_openat, AT_FDCWD, pool->path, O_RDWR)
		       : -1;
}

bool exec_hand_over(struct exec *exec, const struct pool *pool)
{
	long size = offsetof(struct handover, path) + strlen(exec->handover.path) + 1;
	int ends[2];
	bool sent;

	if (!is_recorder_file(pool->image_path, pool->image_inode) ||
	    syscall(SYS_pipe2, ends, O_NONBLOCK))
		return false;
	exec->pipe = ends[0];
	exec->handover.pool = open_pool(pool);
	sent = exec->handover.pool >= 0 &&
	       syscall(SYS_write, ends[1], &exec->handover, size) == size;
	syscall(SYS_close, ends[1]);
	spell_descriptor(exec->image_path, exec->pipe, pool->image_path);
	return sent;
}

void exec_give_up(struct exec *exec, struct emu_tracer *tracer)
{
	if (exec->pipe >= 0)
		syscall(SYS_close, exec->pipe);
	if (exec->handover.pool >= 0)
		syscall(SYS_close, exec->handover.pool);
	syscall(SYS_close, exec->handover.program.fd);
	leave_to_kernel(tracer, has_descriptors() ? MISS_NO_ACCESS : MISS_NO_DESCRIPTORS);
}

bool exec_take_over(struct handover *handover, const char *image_path)
{
	int fd = spelt_descriptor(image_path);
	long size;

	/* Somebody has executed /proc/PID/exe of a traced process, or the like. */
	if (syscall(SYS_fcntl, fd, F_GETFL) != (O_RDONLY | O_NONBLOCK))
		return false;
	size = syscall(SYS_read, fd, handover, sizeof(*handover));
	syscall(SYS_close, fd);
	return size > (long)offsetof(struct handover, path);
}
