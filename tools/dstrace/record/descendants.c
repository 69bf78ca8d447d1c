// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/array.h"
#include "common/clock.h"
#include "descendants.h"

struct member {
	pid_t pid;
	int fd; /* a pidfd, since the id may be reused once the process has gone */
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

static bool has(const struct family *family, pid_t pid)
{
	for (size_t i = 0; i < family->count; i++) {
		if (family->at[i].pid == pid)
			return true;
	}
	return false;
}

static void add(struct family *family, pid_t pid)
{
	struct member *at = array_grow(family->at, &family->room, family->count, sizeof(*at));

	if (!at)
		return;
	family->at = at;
	at[family->count++] = (struct member){ pid, (int)syscall(SYS_pidfd_open, pid, 0) };
}

/* Ids wrap, so a child may be listed before its parent. */
static void add_descendants(struct family *family)
{
	DIR *proc = opendir("/proc");
	const struct dirent *entry;

	for (size_t before = 0; proc && before != family->count;) {
		before = family->count;
		rewinddir(proc);
		while ((entry = readdir(proc))) {
			pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

			if (pid > 0 && !has(family, pid) && has(family, parent_of(pid)))
				add(family, pid);
		}
	}
	if (proc)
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

void descendants_end(pid_t child, int grace_ms)
{
	struct family family = { 0 };
	int64_t deadline;

	add(&family, child);
	add_descendants(&family);
	send_to_all(&family, SIGTERM);
	send_to_all(&family, SIGCONT);
	deadline = now_ms(CLOCK_MONOTONIC) + grace_ms;
	for (size_t i = 0; i < family.count; i++) {
		struct pollfd ended = { family.at[i].fd, POLLIN, 0 };

		poll(&ended, 1, (int)MAX(deadline - now_ms(CLOCK_MONOTONIC), 0));
	}
	send_to_all(&family, SIGKILL);
	/* Nobody has waited for the child, so its id is still its own. */
	kill(child, SIGKILL);
	for (size_t i = 0; i < family.count; i++) {
		if (family.at[i].fd >= 0)
			close(family.at[i].fd);
	}
	free(family.at);
}
