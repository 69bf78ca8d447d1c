// SPDX-License-Identifier: GPL-2.0
/* Where the writer puts a recording, and how it fails. */
#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <dstrace/symbols.h>

#include "kselftest_harness.h"
#include "recording.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

FIXTURE(folder)
{
	char path[32];
	struct dstrace_writer *writer;
	struct dstrace_trace *trace;
	struct dstrace_error error;
};

FIXTURE_SETUP(folder)
{
	(void)snprintf(self->path, sizeof(self->path), "/tmp/writer_test.XXXXXX");
	ASSERT_NE(NULL, mkdtemp(self->path));
	ASSERT_EQ(0, chdir(self->path));
	self->error.size = sizeof(self->error);
}

static int remove_entry(const char *path, const struct stat *status __attribute__((unused)),
			int type __attribute__((unused)), struct FTW *place __attribute__((unused)))
{
	return remove(path);
}

FIXTURE_TEARDOWN(folder)
{
	dstrace_trace_close(self->trace);
	EXPECT_EQ(0, nftw(self->path, remove_entry, 4, FTW_DEPTH | FTW_PHYS));
}

static bool make_file(const char *path, off_t size)
{
	int fd = creat(path, 0644);

	return fd >= 0 && !ftruncate(fd, size) && !close(fd);
}

static off_t size_of(const char *path)
{
	struct stat status;

	return stat(path, &status) ? -1 : status.st_size;
}

static int count_entries(void)
{
	DIR *folder = opendir(".");
	int count = -2;

	if (!folder)
		return -1;
	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

static bool record_to(const char *path)
{
	struct dstrace_writer *writer;

	return !dstrace_writer_open(path, &user_bts, &writer, NULL) &&
	       !dstrace_writer_commit(writer, NULL) && !write_branches(writer, 1, 1, 4096) &&
	       !dstrace_writer_close(writer, NULL);
}

TEST_F(folder, no_commit_changes_nothing)
{
	ASSERT_TRUE(make_file("file", 1) && make_file("file.old", 2));
	ASSERT_EQ(0, dstrace_writer_open("file", &user_bts, &self->writer, NULL));
	EXPECT_EQ(0, write_branches(self->writer, 1, 1, 4096));
	EXPECT_EQ(0, dstrace_writer_close(self->writer, NULL));
	EXPECT_EQ(1, size_of("file"));
	EXPECT_EQ(2, size_of("file.old"));
	EXPECT_EQ(2, count_entries());
}

TEST_F(folder, commit_keeps_the_earlier_file)
{
	struct stat status;

	ASSERT_TRUE(make_file("file", 1) && make_file("file.old", 2));
	ASSERT_TRUE(record_to("file"));
	ASSERT_EQ(0, stat("file", &status));
	EXPECT_EQ(S_IFREG | 0600U, status.st_mode);
	EXPECT_LT(4096 * 24, status.st_size);
	EXPECT_EQ(1, size_of("file.old"));
	EXPECT_EQ(2, count_entries());
}

TEST_F(folder, an_empty_file_is_not_kept)
{
	ASSERT_TRUE(make_file("file", 0) && make_file("file.old", 2));
	ASSERT_TRUE(record_to("file"));
	EXPECT_EQ(2, size_of("file.old"));
}

TEST_F(folder, a_link_stays_a_link)
{
	char target[8] = "";

	ASSERT_TRUE(make_file("file", 1) && !symlink("file", "link"));
	ASSERT_TRUE(record_to("link"));
	EXPECT_EQ(4, readlink("link", target, sizeof(target)));
	EXPECT_LT(4096 * 24, size_of("file"));
	EXPECT_EQ(1, size_of("file.old"));
}

TEST_F(folder, a_device_is_written_in_place)
{
	struct stat status;

	ASSERT_TRUE(record_to("/dev/null"));
	ASSERT_EQ(0, stat("/dev/null", &status));
	EXPECT_TRUE(S_ISCHR(status.st_mode));
}

TEST_F(folder, bad_places_fail_at_the_open)
{
	static const struct {
		const char *path;
		int code;
	} cases[] = {
		{ ".", -EISDIR },	 { "", -ENOENT },     { "missing/file", -ENOENT },
		{ "dangling", -ENOENT }, { "fifo", -ESPIPE }, { "/dev/full", -ENOSPC },
		{ "file", -EISDIR },
	};

	ASSERT_TRUE(!symlink("nothing", "dangling") && !mkfifo("fifo", 0600));
	ASSERT_TRUE(make_file("file", 1) && !mkdir("file.old", 0700));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(cases[i].code, dstrace_writer_open(cases[i].path, &user_bts,
							     &self->writer, &self->error));
		EXPECT_NE(NULL, strstr(self->error.message, cases[i].path));
	}
	EXPECT_EQ(4, count_entries());
}

TEST_F(folder, options_from_a_later_version)
{
	struct {
		struct dstrace_writer_options known;
		uint64_t later;
	} options = { user_bts, 1 };

	options.known.size = sizeof(options);
	EXPECT_EQ(-E2BIG, dstrace_writer_open("file", &options.known, &self->writer, NULL));
	options.later = 0;
	EXPECT_EQ(0, dstrace_writer_open("file", &options.known, &self->writer, NULL));
	dstrace_writer_close(self->writer, NULL);
}

TEST_F(folder, a_full_disk_leaves_what_was_written)
{
	const struct rlimit megabyte = { 1 << 20, 1 << 20 };
	struct summary seen;
	uint64_t next = 1;

	ASSERT_NE(SIG_ERR, signal(SIGXFSZ, SIG_IGN));
	ASSERT_EQ(0, setrlimit(RLIMIT_FSIZE, &megabyte));
	ASSERT_EQ(0, dstrace_writer_open("file", &user_bts, &self->writer, NULL));
	ASSERT_EQ(0, dstrace_writer_commit(self->writer, NULL));
	while (!write_branches(self->writer, 1, next, 1000))
		next += 1000;
	EXPECT_EQ(-EFBIG, dstrace_writer_close(self->writer, &self->error));
	EXPECT_NE(NULL, strstr(self->error.message, "Make room"));

	ASSERT_EQ(0, dstrace_trace_open("file", &self->trace, NULL));
	EXPECT_EQ(-EBADMSG, dstrace_trace_check(self->trace, NULL));
	seen = summarise(self->trace, NULL, 0);
	EXPECT_LT(43000U, seen.branches);
	EXPECT_EQ(0U, seen.jumps);
}

TEST_F(folder, a_replaced_file_gives_no_names)
{
	struct dstrace_writer_mapping mapping = { .size = sizeof(mapping),
						  .length = 4096,
						  .inode = 1 };
	const struct dstrace_cursor_options everything = { .size = sizeof(everything) };
	const struct dstrace_symbols_options quiet = { .size = sizeof(quiet) };
	struct dstrace_symbols *symbols;
	const struct dstrace_item *item;
	struct dstrace_cursor *cursor;

	ASSERT_TRUE(make_file("replaced", 1));
	mapping.path = realpath("replaced", NULL);
	ASSERT_EQ(0, dstrace_writer_open("file", &user_bts, &self->writer, NULL));
	ASSERT_EQ(0, utimensat(AT_FDCWD, "replaced", NULL, 0));
	ASSERT_EQ(0, dstrace_writer_commit(self->writer, NULL));
	ASSERT_EQ(0, dstrace_writer_mmap(self->writer, THREAD(1), &mapping, NULL));
	ASSERT_EQ(0, write_branches(self->writer, 1, 1, 1));
	ASSERT_EQ(0, dstrace_writer_close(self->writer, NULL));
	free((void *)mapping.path);

	ASSERT_EQ(0, dstrace_trace_open("file", &self->trace, NULL));
	ASSERT_EQ(0, dstrace_cursor_open(self->trace, &everything, &cursor, NULL));
	ASSERT_EQ(0, dstrace_symbols_open(self->trace, &quiet, &symbols, NULL));
	ASSERT_EQ(1, dstrace_cursor_next(cursor, &item, NULL));
	EXPECT_STREQ("/replaced (deleted)",
		     strrchr(dstrace_symbols_find(symbols, item->space, 1)->object, '/'));
	dstrace_symbols_close(symbols);
	dstrace_cursor_close(cursor);
}

static long peak_kib(void)
{
	struct rusage usage;

	return getrusage(RUSAGE_SELF, &usage) ? -1 : usage.ru_maxrss;
}

TEST_F(folder, memory_does_not_grow_with_chunks_or_past_threads)
{
	long before = peak_kib();

	ASSERT_EQ(0, dstrace_writer_open("file", &user_bts, &self->writer, NULL));
	ASSERT_EQ(0, dstrace_writer_commit(self->writer, NULL));
	for (pid_t tid = 2; tid < 300000; tid++) {
		ASSERT_EQ(0, write_branches(self->writer, tid, 1, 1));
		ASSERT_EQ(0, dstrace_writer_exit(self->writer, THREAD(tid), NULL));
	}
	ASSERT_EQ(0, dstrace_writer_close(self->writer, NULL));
	EXPECT_GT(8 << 10, peak_kib() - before);
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

TEST_HARNESS_MAIN
