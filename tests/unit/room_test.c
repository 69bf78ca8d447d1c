// SPDX-License-Identifier: GPL-2.0
/* How far a file may grow, on disks and under quotas that this test makes up. */
#include <fcntl.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/quota.h>
#include <sys/statfs.h>

#include "base/room.h"
#include "kselftest_harness.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

#define KIB (1ULL << 10)
#define MIB (1ULL << 20)
#define GIB (1ULL << 30)

static struct {
	uint64_t disk, free, quota, used;
	uint64_t allocated; /* to the file */
} world;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
int fstatfs(int fd __attribute__((unused)), struct statfs *disk)
{
	*disk = (struct statfs){ .f_frsize = 4096,
				 .f_blocks = world.disk / 4096,
				 .f_bavail = (world.free - world.allocated) / 4096 };
	return 0;
}

int fallocate(int fd __attribute__((unused)), int mode __attribute__((unused)), off_t start,
	      off_t size)
{
	world.allocated = start + size;
	return 0;
}

/* Only quotactl_fd() comes here. */
long syscall(long number, ...)
{
	struct dqblk quota = { .dqb_bhardlimit = world.quota / KIB,
			       .dqb_curspace = world.used + world.allocated };
	va_list arguments;

	va_start(arguments, number);
	for (int skipped = 0; skipped < 3; skipped++)
		(void)va_arg(arguments, int);
	*va_arg(arguments, struct dqblk *) = quota;
	va_end(arguments);
	return 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* Grows the file until it is refused. */
static uint64_t fill(struct room *room)
{
	uint64_t size = 0, next;

	while ((next = room_ask(room, size, size + 64 * KIB + size / 8)) > size)
		size = next;
	return size;
}

TEST(the_reserve_suits_the_disk)
{
	static const struct {
		uint64_t disk, free, quota, used, reserve;
	} cases[] = {
		{ 256 * KIB, 256 * KIB, 0, 0, 64 * KIB },
		{ 100 * MIB, 80 * MIB, 0, 0, 5 * MIB },
		{ 10000 * GIB, 300 * GIB, 0, 0, GIB },
		{ 10000 * GIB, 600 * MIB, 0, 0, 300 * MIB },
		{ 10000 * GIB, 300 * GIB, 200 * MIB, 50 * MIB, 10 * MIB },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		uint64_t free = cases[i].quota ? cases[i].quota - cases[i].used : cases[i].free;
		struct room room;

		world = (typeof(world)){ cases[i].disk, cases[i].free, cases[i].quota,
					 cases[i].used, 0 };
		room_open(&room, memfd_create("file", 0), 0);
		free -= fill(&room);
		EXPECT_LE(cases[i].reserve, free);
		EXPECT_GE(cases[i].reserve + 32 * KIB, free);
		EXPECT_EQ(cases[i].reserve, room.limit_bytes);
		EXPECT_EQ(cases[i].quota ? DSTRACE_LIMIT_QUOTA : DSTRACE_LIMIT_DISK, room.limit);
	}
}

TEST(what_was_granted_outlasts_a_disk_that_another_fills)
{
	struct room room;

	world = (typeof(world)){ .disk = 100 * GIB, .free = 50 * GIB };
	room_open(&room, memfd_create("file", 0), 0);
	ASSERT_EQ(GIB, room_ask(&room, 0, GIB));
	ASSERT_LE(GIB, world.allocated);
	world.free = world.allocated;
	EXPECT_EQ(world.allocated, room_ask(&room, GIB / 2, 2 * GIB));
	EXPECT_EQ(DSTRACE_LIMIT_DISK, room.limit);
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

TEST_HARNESS_MAIN
