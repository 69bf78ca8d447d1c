// SPDX-License-Identifier: GPL-2.0
/* DSTRACE_IOC_FILE: the files that traced tasks map. */
#include <linux/capability.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "harness.h"
#include "reader.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

static struct dstrace_ioc_attach log_request(uint32_t flags)
{
	return plain_request(DSTRACE_F_START | flags, DSTRACE_MIN_RING_SIZE);
}

static struct dstrace_ioc_file next_file(int device)
{
	struct dstrace_ioc_file file = { .size = sizeof(file) };

	MUST(!ioctl(device, DSTRACE_IOC_FILE, &file));
	return file;
}

/* It has no name, and an mtime that is long past. */
static int make_file(mode_t mode)
{
	int fd = open("/dev/shm", O_TMPFILE | O_RDWR, mode);

	MUST(write(fd, "code", 4) == 4 && !futimens(fd, (struct timespec[]){ { 7, 0 }, { 7, 9 } }));
	return fd;
}

static void map_briefly(int fd, int protection)
{
	void *at = mmap(NULL, PAGE, protection, MAP_PRIVATE, fd, 0);

	MUST(at != MAP_FAILED && !munmap(at, PAGE));
}

static int reopen(int fd)
{
	char path[32];

	(void)snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return open(path, O_RDONLY);
}

TEST(a_file_that_has_gone_is_handed_over)
{
	struct tracer tracer = new_tracer(log_request(DSTRACE_F_FILES));
	const struct dstrace_log_map *map;
	struct dstrace_ioc_file file;
	struct stat root, given;
	int fd = make_file(0600);
	char text[5] = "";

	map_briefly(fd, PROT_READ);
	EXPECT_EQ(0, next_file(tracer.device).time);
	map_briefly(fd, PROT_READ | PROT_EXEC);
	close(fd);
	EXPECT_TRUE(readable(tracer.device, 0));

	file = next_file(tracer.device);
	map = expect_log(&tracer, DSTRACE_LOG_MAP);
	EXPECT_TRUE(file.inode == map->inode && file.major == map->major &&
		    file.minor == map->minor);
	EXPECT_TRUE(file.time && file.time <= map->header.time);
	EXPECT_TRUE(file.file_size == 4 && file.modified == 7000000009);
	EXPECT_EQ(4, read(reopen(file.fd), text, 4));
	EXPECT_STREQ("code", text);
	MUST(!stat("/", &root) && !fstat(file.root, &given));
	EXPECT_TRUE(root.st_dev == given.st_dev && root.st_ino == given.st_ino);
	EXPECT_EQ(-1, next_file(tracer.device).fd);
}

TEST(each_version_comes_once_and_only_on_request)
{
	struct tracer tracer = new_tracer(log_request(0));
	int fd = make_file(0600);

	map_briefly(fd, PROT_EXEC);
	EXPECT_EQ(0, next_file(tracer.device).time);
	unmap_tracer(&tracer);
	close(tracer.device);

	tracer = new_tracer(log_request(DSTRACE_F_FILES));
	map_briefly(fd, PROT_EXEC);
	EXPECT_EQ(4, next_file(tracer.device).file_size);
	map_briefly(fd, PROT_EXEC);
	EXPECT_EQ(0, next_file(tracer.device).time);
	MUST(write(fd, "s", 1) == 1);
	map_briefly(fd, PROT_EXEC);
	EXPECT_EQ(5, next_file(tracer.device).file_size);
}

TEST(a_queued_file_keeps_no_lock)
{
	struct tracer tracer = new_tracer(log_request(DSTRACE_F_FILES));
	int fd = make_file(0600), other = reopen(fd);

	MUST(!flock(fd, LOCK_EX));
	map_briefly(fd, PROT_EXEC);
	close(fd);
	EXPECT_EQ(0, flock(other, LOCK_EX | LOCK_NB));
	EXPECT_NE(0, next_file(tracer.device).time);
}

TEST(a_full_queue_says_so)
{
	struct tracer tracer = new_tracer(log_request(DSTRACE_F_FILES));
	struct dstrace_ioc_file file;

	for (int i = 0; i < 257; i++) {
		int fd = make_file(0600);

		map_briefly(fd, PROT_EXEC);
		close(fd);
	}
	file = next_file(tracer.device);
	EXPECT_GT(file.dropped_time, file.time);
	EXPECT_EQ(-EFAULT, RESULT(ioctl(tracer.device, DSTRACE_IOC_FILE, BAD_POINTER)));
}

TEST(a_descriptor_gives_no_right_to_read)
{
	int fd = make_file(0600);
	struct dstrace_ioc_file file;
	struct tracer tracer;
	char byte;

	become_ordinary(1024 * KIB);
	tracer = new_tracer(log_request(DSTRACE_F_FILES));
	map_briefly(fd, PROT_EXEC);
	file = next_file(tracer.device);
	ASSERT_LE(0, file.fd);
	EXPECT_EQ(-EBADF, RESULT(read(file.fd, &byte, 1)));
	EXPECT_EQ(-EACCES, RESULT(reopen(file.fd)));
}

static bool cpu_tracer_gets_files(void)
{
	struct dstrace_ioc_attach request = log_request(DSTRACE_F_FILES);
	struct tracer tracer;
	bool got;

	request.unit = DSTRACE_UNIT_NONE;
	request.tid = -1;
	request.cpu = 0;
	tracer = new_tracer(request);
	map_briefly(make_file(0600), PROT_EXEC);
	got = next_file(tracer.device).time;
	unmap_tracer(&tracer);
	close(tracer.device);
	return got;
}

TEST(the_files_of_a_whole_cpu_need_cap_sys_admin)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct sets[2];

	move_to(0);
	EXPECT_TRUE(cpu_tracer_gets_files());
	MUST(!syscall(SYS_capget, &header, sets));
	sets[0].effective &= ~(1U << CAP_SYS_ADMIN);
	MUST(!syscall(SYS_capset, &header, sets));
	EXPECT_FALSE(cpu_tracer_gets_files());
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

int main(int argc, char **argv)
{
	return run_tests(argc, argv);
}
