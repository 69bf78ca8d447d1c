// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/array.h"
#include "common/clock.h"
#include "descendants.h"

struct member {
	pid_t pid;
	int fd; /* a pidfd, since the id may be reused once the process has gone */
	bool has_ended;
};

struct family {
	struct member *at;
	size_t count;
	size_t room;
};

/* 0 if there is no such process. */
static pid_t parent_of(pid_t pid)
{
	char path[32], text[256] = "", *name_end;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	file = fopen(path, "re");
	if (!file)
		return 0;
	name_end = fread(text, 1, sizeof(text) - 1, file) ? strrchr(text, ')') : NULL;
	fclose(file);
	return name_end ? (pid_t)strtol(name_end + strlen(") S"), NULL, 10) : 0;
}

static const struct member *find(const struct family *family, pid_t pid)
{
	for (size_t i = 0; i < family->count; i++) {
		if (family->at[i].pid == pid)
			return &family->at[i];
	}
	return NULL;
}

static bool ends_within(const struct member *member, int64_t ms)
{
	struct pollfd ended = { member->fd, POLLIN, 0 };

	return poll(&ended, 1, (int)MAX(ms, 0)) > 0;
}

static void add(struct family *family, pid_t pid)
{
	struct member *at = array_grow(family->at, &family->room, family->count, sizeof(*at));

	if (!at)
		return;
	family->at = at;
	at[family->count++] =
		(struct member){ .pid = pid, .fd = (int)syscall(SYS_pidfd_open, pid, 0) };
}

/* Adds the descendants of @family and of this process, but for @others and theirs. */
static void add_descendants(struct family *family, const struct family *others)
{
	DIR *proc = opendir("/proc");
	const struct dirent *entry;
	size_t before;

	if (!proc)
		return;
	for (size_t i = 0; i < family->count; i++)
		family->at[i].has_ended = ends_within(&family->at[i], 0);
	/* Ids wrap, so a child may be listed before its parent. */
	do {
		before = family->count;
		rewinddir(proc);
		while ((entry = readdir(proc))) {
			pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10), parent;
			const struct member *member;

			if (pid <= 0 || find(family, pid) || find(others, pid))
				continue;
			parent = parent_of(pid);
			member = find(family, parent);
			if (parent == getpid() || (member && !member->has_ended))
				add(family, pid);
		}
	} while (before < family->count);
	closedir(proc);
}

static void send_to_all(const struct family *family, int signal)
{
	for (size_t i = 0; i < family->count; i++) {
		if (family->at[i].fd >= 0)
			syscall(SYS_pidfd_send_signal, family->at[i].fd, signal, NULL, 0);
		else if (signal == SIGTERM)
			kill(family->at[i].pid, signal);
	}
}

static void forget(struct family *family)
{
	for (size_t i = 0; i < family->count; i++) {
		if (family->at[i].fd >= 0)
			close(family->at[i].fd);
	}
	free(family->at);
}

void descendants_end(pid_t child, int grace_ms)
{
	struct family family = { 0 }, helpers = { 0 };
	int64_t deadline;
	size_t known;

	add(&family, child);
	add_descendants(&helpers, &family);
	/* From now on, a process whose parent ends becomes our child, and is still found. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	add_descendants(&family, &helpers);
	send_to_all(&family, SIGTERM);
	send_to_all(&family, SIGCONT);
	deadline = now_ms(CLOCK_MONOTONIC) + grace_ms;
	for (size_t i = 0; i < family.count && now_ms(CLOCK_MONOTONIC) < deadline; i++) {
		ends_within(&family.at[i], deadline - now_ms(CLOCK_MONOTONIC));
		if (i + 1 == family.count)
			add_descendants(&family, &helpers);
	}
	do {
		known = family.count;
		send_to_all(&family, SIGKILL);
		add_descendants(&family, &helpers);
	} while (known < family.count);
	/* Nobody has waited for the child, so its id is still its own. */
	kill(child, SIGKILL);
	prctl(PR_SET_CHILD_SUBREAPER, 0);
	forget(&family);
	forget(&helpers);
}
