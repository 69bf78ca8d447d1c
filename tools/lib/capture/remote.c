// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/procfs.h"
#include "capture/remote.h"

/* In /proc/PID/stat, counted from the end of the name. */
#define START_STACK_FIELD 26

struct remote {
	pid_t tid;
	int file; /* /proc/TID/mem, once process_vm_readv() has been refused; else -1 */
	void (*log)(void *context, struct dstrace_log_header *record);
	void *context;
};

static bool read_remote(void *context, uint64_t address, void *to, size_t size)
{
	struct iovec ours = { to, size }, theirs = { (void *)(uintptr_t)address, size };
	struct remote *remote = context;

	if (remote->file < 0) {
		ssize_t got = process_vm_readv(remote->tid, &ours, 1, &theirs, 1, 0);

		if (got >= 0 || errno == EFAULT)
			return got == (ssize_t)size;
		remote->file = open_memory(remote->tid, O_RDONLY);
	}
	return remote->file >= 0 && pread(remote->file, to, size, address) == (ssize_t)size;
}

static void log_remote(void *context, struct dstrace_log_header *record)
{
	struct remote *remote = context;

	remote->log(remote->context, record);
}

void capture_remote(pid_t tid, struct dstrace_log_moment *moment,
		    void (*log)(void *context, struct dstrace_log_header *record), void *context)
{
	struct remote remote = { tid, -1, log, context };
	char byte;

	/* Nothing is mapped at 0, so this fails in one way if reading is allowed, else in another.
	 */
	errno = 0;
	if (!read_remote(&remote, 0, &byte, 1) && errno != EFAULT && remote.file < 0)
		return;
	capture_moment(&(struct capture){ read_remote, log_remote, &remote }, moment);
	if (remote.file < 0)
		return;
	/* The file ignores protections. */
	moment->flags &= ~(DSTRACE_MOMENT_F_READABLE | DSTRACE_MOMENT_F_UNREADABLE);
	close(remote.file);
}

static bool read_text(pid_t tid, const char *name, char *text, size_t room)
{
	char path[64];
	ssize_t size;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", tid, tid, name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	size = read(fd, text, room - 1);
	close(fd);
	text[size > 0 ? size : 0] = '\0';
	return size > 0;
}

uint64_t remote_stack_top(pid_t tid)
{
	char text[1024];
	const char *field = read_text(tid, "stat", text, sizeof(text)) ? strrchr(text, ')') : NULL;

	for (int i = 0; field && i < START_STACK_FIELD; i++)
		field = strchr(field + 1, ' ');
	return field ? strtoull(field, NULL, 10) : 0;
}

void remote_blocked_call(pid_t tid, struct dstrace_log_moment *moment)
{
	char text[256], *next;
	long long number;

	if (!read_text(tid, "syscall", text, sizeof(text)))
		return;
	number = strtoll(text, &next, 10);
	if (next == text)
		return;
	moment->call = number < 0 ? 0 : number + 1;
	for (size_t i = 0; moment->call && i < ARRAY_SIZE(moment->arguments); i++)
		moment->arguments[i] = strtoull(next, &next, 16);
	moment->registers[DSTRACE_REG_SP] = strtoull(next, &next, 16);
	moment->registers[DSTRACE_REG_IP] = strtoull(next, &next, 16);
	moment->register_mask = 1 << DSTRACE_REG_SP | 1 << DSTRACE_REG_IP;
	if (moment->registers[DSTRACE_REG_SP] <= UINT32_MAX && remote_stack_top(tid) <= UINT32_MAX)
		moment->flags |= DSTRACE_MOMENT_F_32_BIT;
}

char remote_state(pid_t tid)
{
	char text[1024];
	const char *end = read_text(tid, "stat", text, sizeof(text)) ? strrchr(text, ')') : NULL;

	return end && end[1] ? end[2] : '\0';
}

pid_t remote_inner_id(pid_t tid)
{
	char text[4096];
	char *next = read_text(tid, "status", text, sizeof(text)) ? strstr(text, "\nNSpid:") : NULL;
	pid_t inner = 0;

	if (!next)
		return 0;
	strtol(next + strlen("\nNSpid:"), &next, 10);
	while (*next == '\t')
		inner = strtol(next, &next, 10);
	return inner;
}
