// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/quota.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/room.h"

#define RESERVE_SHARE 20
#define LEAST_RESERVE (64ULL << 10)
#define MOST_RESERVE  (1ULL << 30)

#define LEAST_STRETCH (64ULL << 10)
#define MOST_STRETCH  (8ULL << 20)

/* For the rounding to blocks, and the file system's own account of them. */
#define SLACK (16ULL << 10)

struct supply {
	uint64_t total; /* 0 if it has no end */
	uint64_t free;
};

static uint64_t minus(uint64_t from, uint64_t amount)
{
	return from > amount ? from - amount : 0;
}

struct size_text size_text(uint64_t bytes)
{
	const char *unit = "KMGTPE";
	struct size_text size;

	for (; bytes >= 1 << 20; bytes >>= 10)
		unit++;
	(void)snprintf(size.text, sizeof(size.text), "%.1f %ciB", bytes / 1024.0, *unit);
	return size;
}

/* This has the quota of a project too. */
static struct supply measure_disk(int fd)
{
	struct statfs disk;

	if (fstatfs(fd, &disk))
		return (struct supply){ 0 };
	return (struct supply){ (uint64_t)disk.f_blocks * disk.f_frsize,
				(uint64_t)disk.f_bavail * disk.f_frsize };
}

static struct supply measure_quota(int fd, int type)
{
	struct dqblk quota;
	struct stat file;
	uint64_t total;

	if (fstat(fd, &file) || syscall(SYS_quotactl_fd, fd, QCMD((unsigned int)Q_GETQUOTA, type),
					type == USRQUOTA ? file.st_uid : file.st_gid, &quota))
		return (struct supply){ 0 };
	total = (quota.dqb_bsoftlimit ?: quota.dqb_bhardlimit) * QIF_DQBLKSIZE;
	return (struct supply){ total, minus(total, quota.dqb_curspace) };
}

static struct supply measure(int fd, int which)
{
	return which ? measure_quota(fd, which == 1 ? USRQUOTA : GRPQUOTA) : measure_disk(fd);
}

/* A disk that is nearly full already still takes a small recording, in half of what it has. */
static uint64_t choose_reserve(struct supply supply)
{
	uint64_t reserve = MIN(supply.total / RESERVE_SHARE, MOST_RESERVE);

	return supply.total ? MAX(MIN(reserve, supply.free / 2), LEAST_RESERVE) : 0;
}

void room_open(struct room *room, int fd, uint64_t max_size)
{
	struct rlimit limit;
	struct stat file;

	*room = (struct room){ .fd = fd,
			       .most = max_size ?: UINT64_MAX,
			       .most_from = DSTRACE_LIMIT_MAX_SIZE };
	if (fstat(fd, &file) || !S_ISREG(file.st_mode))
		return;
	if (!getrlimit(RLIMIT_FSIZE, &limit) && limit.rlim_cur < room->most) {
		room->most = limit.rlim_cur;
		room->most_from = DSTRACE_LIMIT_RLIMIT;
	}
	for (int i = 0; i < ROOM_SUPPLIES; i++)
		room->reserves[i] = choose_reserve(measure(fd, i));
}

static uint64_t find_ceiling(struct room *room, uint64_t size)
{
	uint64_t ceiling = room->most;

	room->limit = room->most_from;
	room->limit_bytes = room->most;
	for (int i = 0; i < ROOM_SUPPLIES; i++) {
		struct supply supply = room->reserves[i] ? measure(room->fd, i) : (struct supply){};
		uint64_t reach =
			MAX(size, room->allocated) + minus(supply.free, room->reserves[i] + SLACK);

		if (supply.total && reach < ceiling) {
			ceiling = reach;
			room->limit = i ? DSTRACE_LIMIT_QUOTA : DSTRACE_LIMIT_DISK;
			room->limit_bytes = room->reserves[i];
		}
	}
	return ceiling;
}

/* False only if the space is not there. A file system that cannot allocate ahead is trusted. */
static bool allocate(struct room *room, uint64_t size, uint64_t end)
{
	uint64_t start = MAX(size, room->allocated);

	if (!room->reserves[0] || end <= start)
		return true;
	if (!TEMP_FAILURE_RETRY(fallocate(room->fd, FALLOC_FL_KEEP_SIZE, start, end - start))) {
		room->allocated = end;
	} else if (errno == ENOSPC || errno == EDQUOT) {
		room->limit = errno == ENOSPC ? DSTRACE_LIMIT_DISK : DSTRACE_LIMIT_QUOTA;
		room->limit_bytes = room->reserves[0];
		return false;
	}
	return true;
}

uint64_t room_ask(struct room *room, uint64_t size, uint64_t wanted)
{
	if (wanted > room->granted) {
		uint64_t ceiling = find_ceiling(room, size);
		uint64_t stretch = MIN(MAX(size / 4, LEAST_STRETCH), MOST_STRETCH);
		/* Near the end take little, since another recorder may have seen the same space. */
		uint64_t end = MIN(wanted, ceiling) + MIN(stretch, minus(ceiling, wanted) / 4);

		if (end > room->granted && allocate(room, size, end))
			room->granted = end;
	}
	return MIN(wanted, room->granted);
}

void room_release(struct room *room, uint64_t size)
{
	if (room->reserves[0] && !ftruncate(room->fd, size))
		room->allocated = room->granted = size;
}

int room_explain(const struct room *room, char *text, size_t size)
{
	struct size_text bytes = size_text(room->limit_bytes);

	switch (room->limit) {
	case DSTRACE_LIMIT_DISK:
		(void)snprintf(text, size, "No space left on its disk, but for a reserve of %s",
			       bytes.text);
		return -ENOSPC;
	case DSTRACE_LIMIT_QUOTA:
		(void)snprintf(text, size, "No space left in your quota, but for a reserve of %s",
			       bytes.text);
		return -EDQUOT;
	case DSTRACE_LIMIT_RLIMIT:
		(void)snprintf(text, size, "'ulimit -f' limits a file to %s", bytes.text);
		return -EFBIG;
	default:
		(void)snprintf(text, size, "its size is limited to %s", bytes.text);
		return -EFBIG;
	}
}

const char *room_temporary_folder(void)
{
	const char *folder = secure_getenv("TMPDIR");

	return folder && *folder ? folder : "/var/tmp";
}
