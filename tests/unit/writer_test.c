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

/* Writes for thread 1 until the room is gone, beside a thread that sleeps and one that has ended.
 */
static uint64_t fill(struct dstrace_writer *writer)
{
	uint64_t next = 1;

	if (dstrace_writer_commit(writer, NULL) ||
	    dstrace_writer_comm(writer, THREAD(1), "busy", false, NULL) ||
	    dstrace_writer_fork(writer, THREAD(2), 1, 1, NULL) ||
	    dstrace_writer_fork(writer, THREAD(3), 1, 1, NULL) ||
	    dstrace_writer_exit(writer, THREAD(3), NULL))
		return 0;
	while (next < 50000000 && !write_branches(writer, 1, next, 1000))
		next += 1000;
	return next;
}

static bool ends_for_room(struct dstrace_trace *trace, uint64_t taken)
{
	struct summary busy = summarise(trace, dstrace_trace_thread(trace, 0), 0);
	struct summary asleep = summarise(trace, dstrace_trace_thread(trace, 1), 1);

	return !dstrace_trace_check(trace, NULL) && busy.branches >= taken - 1 && !busy.jumps &&
	       busy.gaps == 1 && busy.loss == DSTRACE_LOSS_NO_ROOM &&
	       busy.before_gap == busy.branches && asleep.loss == DSTRACE_LOSS_NO_ROOM &&
	       !summarise(trace, dstrace_trace_thread(trace, 2), 0).gaps;
}

TEST_F(folder, a_limit_on_files_leaves_a_whole_one)
{
	const struct rlimit megabyte = { 1 << 20, 1 << 20 };
	uint64_t taken;

	ASSERT_EQ(0, setrlimit(RLIMIT_FSIZE, &megabyte));
	ASSERT_EQ(0, dstrace_writer_open("file", &user_bts, &self->writer, NULL));
	taken = fill(self->writer);
	EXPECT_EQ(-EFBIG, dstrace_writer_close(self->writer, &self->error));
	EXPECT_NE(NULL, strstr(self->error.message, "ulimit -f"));
	EXPECT_LT(40000U, taken);
	ASSERT_EQ(0, dstrace_trace_open("file", &self->trace, NULL));
	EXPECT_TRUE(ends_for_room(self->trace, taken));
}

TEST_F(folder, no_size_is_exceeded)
{
	struct dstrace_writer_options options = user_bts;

	for (options.max_size = 24000; options.max_size < 700000; options.max_size += 37123) {
		uint64_t taken;

		options.compress = !options.compress;
		ASSERT_EQ(0, dstrace_writer_open("file", &options, &self->writer, NULL));
		taken = fill(self->writer);
		EXPECT_EQ(DSTRACE_LIMIT_MAX_SIZE, dstrace_writer_status(self->writer)->limit);
		ASSERT_EQ(-EFBIG, dstrace_writer_close(self->writer, NULL));
		EXPECT_GE((off_t)options.max_size, size_of("file"));
		EXPECT_LT((off_t)options.max_size * 3 / 4, size_of("file"));
		dstrace_trace_close(self->trace);
		ASSERT_EQ(0, dstrace_trace_open("file", &self->trace, NULL));
		EXPECT_TRUE(ends_for_room(self->trace, taken));
	}
}

TEST_F(folder, there_is_room_to_end_every_thread)
{
	struct dstrace_writer_options options = user_bts;

	options.max_size = 3 << 20;
	for (int compress = 0; compress < 2; compress++) {
		pid_t tid = 1;

		options.compress = compress;
		ASSERT_EQ(0, dstrace_writer_open("file", &options, &self->writer, NULL));
		ASSERT_EQ(0, dstrace_writer_commit(self->writer, NULL));
		while (!dstrace_writer_fork(self->writer, THREAD(tid), 1, 1, NULL) &&
		       !write_branches(self->writer, tid, 1, 1))
			tid++;
		ASSERT_EQ(-EFBIG, dstrace_writer_close(self->writer, NULL));
		EXPECT_GE(3 << 20, size_of("file"));
		dstrace_trace_close(self->trace);
		ASSERT_EQ(0, dstrace_trace_open("file", &self->trace, NULL));
		EXPECT_EQ(dstrace_trace_info(self->trace)->threads,
			  summarise(self->trace, NULL, 0).gaps);
		EXPECT_EQ(0, dstrace_trace_check(self->trace, NULL));
	}
}

TEST_F(folder, the_close_tells_where_a_replaced_recording_is)
{
	ASSERT_EQ(0, dstrace_writer_open("file", &user_bts, &self->writer, NULL));
	ASSERT_EQ(0, dstrace_writer_commit(self->writer, NULL));
	ASSERT_EQ(0, write_branches(self->writer, 1, 1, 4096));
	ASSERT_TRUE(!unlink("file") && make_file("file", 1) && make_file("file.1", 2));
	ASSERT_EQ(0, chdir("/"));
	EXPECT_EQ(-ESTALE, dstrace_writer_close(self->writer, &self->error));
	ASSERT_EQ(0, chdir(self->path));
	EXPECT_NE(NULL, strstr(self->error.message, "/file.2."));
	EXPECT_EQ(3, size_of("file") + size_of("file.1"));
	ASSERT_EQ(0, dstrace_trace_open("file.2", &self->trace, NULL));
	EXPECT_EQ(4096U, summarise(self->trace, NULL, 0).branches);
}

TEST_F(folder, a_file_that_is_overwritten_is_left_alone)
{
	ASSERT_EQ(0, dstrace_writer_open("file", &user_bts, &self->writer, NULL));
	ASSERT_EQ(0, dstrace_writer_commit(self->writer, NULL));
	ASSERT_TRUE(make_file("file", 1));
	write_branches(self->writer, 1, 1, 4096);
	EXPECT_EQ(-ESTALE, dstrace_writer_close(self->writer, &self->error));
	EXPECT_NE(NULL, strstr(self->error.message, "overwritten"));
	EXPECT_EQ(1, size_of("file"));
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
