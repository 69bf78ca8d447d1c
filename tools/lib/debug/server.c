// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * libdebuginfod is loaded when it is first needed, as libdw loads it. It brings curl and some
 * thirty other libraries, which would otherwise slow the start of every command.
 */
#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "debug/server.h"
#include "store/file_id.h"

#define LIBRARY "libdebuginfod.so.1"

/* Servers get DEBUGINFOD_TIMEOUT seconds for each STEP bytes, and DEBUGINFOD_MAXTIME for a file. */
#define STEP		(100 << 10)
#define DEFAULT_TIMEOUT 20
#define DEFAULT_MAXTIME 300

/* After a failure, so that a program with a hundred libraries does not wait a hundred times. */
#define REST_NS (600 * NS_PER_SECOND)

struct client;

/* One for the process, like the variables that set it up. @lock guards all of it. */
static struct {
	pthread_mutex_t lock;
	bool tried;
	bool loaded;
	int64_t rests_until;

	struct client *(*begin)(void);
	void (*end)(struct client *);
	int (*find_debuginfo)(struct client *, const uint8_t *id, int size, char **path);
	int (*find_executable)(struct client *, const uint8_t *id, int size, char **path);
	int (*find_source)(struct client *, const uint8_t *id, int size, const char *name,
			   char **path);
	void (*set_progressfn)(struct client *, int (*)(struct client *, long, long));
	void (*set_user_data)(struct client *, void *);
	void *(*get_user_data)(struct client *);
	const char *(*get_url)(struct client *);
} library = { .lock = PTHREAD_MUTEX_INITIALIZER };

struct transfer {
	const struct dstrace_file_watcher *watcher;
	struct dstrace_fetch fetch;
	int64_t began;
	int64_t stepped; /* when it had @step_bytes */
	uint64_t step_bytes;
	bool rests; /* only a file that was fetched before will do */
	bool cancelled;
};

static bool is_overdue(const char *variable, long seconds, int64_t waited)
{
	const char *text = getenv(variable);

	if (text)
		seconds = strtol(text, NULL, 10);
	return seconds > 0 && waited / NS_PER_SECOND >= seconds;
}

/* Until a server answers, @done counts rounds of waiting, which last at most a second. */
static int on_progress(struct client *client, long done, long total)
{
	struct transfer *transfer = library.get_user_data(client);
	struct dstrace_fetch *fetch = &transfer->fetch;
	int64_t now = clock_in_ns(CLOCK_MONOTONIC);

	fetch->url = library.get_url(client);
	fetch->bytes = fetch->url && done > 0 ? done : 0;
	fetch->total_bytes = fetch->url && total > 0 ? total : 0;
	fetch->milliseconds = (now - transfer->began) / (NS_PER_SECOND / 1000);
	if (fetch->bytes >= transfer->step_bytes + STEP) {
		transfer->step_bytes = fetch->bytes;
		transfer->stepped = now;
	}
	if (!transfer->rests && transfer->watcher->fetching)
		transfer->watcher->fetching(transfer->watcher->context, fetch);
	transfer->cancelled =
		transfer->rests ||
		is_overdue("DEBUGINFOD_TIMEOUT", DEFAULT_TIMEOUT, now - transfer->stepped) ||
		is_overdue("DEBUGINFOD_MAXTIME", DEFAULT_MAXTIME, now - transfer->began);
	return transfer->cancelled;
}

#define BIND(handle, name) (library.name = dlsym(handle, "debuginfod_" #name))

static bool load_library(void)
{
	void *handle = library.tried ? NULL : dlopen(LIBRARY, RTLD_NOW);

	library.tried = true;
	if (handle)
		library.loaded = BIND(handle, begin) && BIND(handle, end) &&
				 BIND(handle, find_debuginfo) && BIND(handle, find_executable) &&
				 BIND(handle, find_source) && BIND(handle, set_progressfn) &&
				 BIND(handle, set_user_data) && BIND(handle, get_user_data) &&
				 BIND(handle, get_url);
	return library.loaded;
}

static void remove_empty_files(const char *cache, const char *below, const char *id)
{
	const struct dirent *entry;
	char path[PATH_MAX];
	struct stat status;
	DIR *folder;

	if (!cache || !*cache)
		return;
	(void)snprintf(path, sizeof(path), "%s/%s/%s", cache, below, id);
	folder = opendir(path);
	/* An empty debuginfo.XXXXXX is the download of another client. */
	while (folder && (entry = readdir(folder))) {
		if ((!strchr(entry->d_name, '.') || !strncmp(entry->d_name, "source", 6)) &&
		    !fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) &&
		    S_ISREG(status.st_mode) && !status.st_size)
			unlinkat(dirfd(folder), entry->d_name, 0);
	}
	if (folder)
		closedir(folder);
}

/*
 * libdebuginfod 0.188 notes a cancelled request as a file that no server has, with an empty file in
 * its cache. For ten minutes we and GDB would then not ask again, and would not say why.
 */
static void forget_absence(const struct build_id *id)
{
	char digits[FILE_KEY_SIZE];

	format_hex(digits, id->bytes, id->size);
	remove_empty_files(getenv("DEBUGINFOD_CACHE_PATH"), ".", digits);
	remove_empty_files(getenv("XDG_CACHE_HOME"), "debuginfod_client", digits);
	remove_empty_files(getenv("HOME"), ".cache/debuginfod_client", digits);
	remove_empty_files(getenv("HOME"), ".debuginfod_client_cache", digits);
}

/* A descriptor, or a negative errno. */
static int ask(const struct server_request *request, struct transfer *transfer)
{
	const struct build_id *id = request->id;
	struct client *client = library.begin();
	int fd;

	if (!client)
		return -ENOMEM;
	library.set_user_data(client, transfer);
	library.set_progressfn(client, on_progress);
	if (request->kind == SERVED_SOURCE)
		fd = library.find_source(client, id->bytes, id->size, request->path, NULL);
	else if (request->kind == SERVED_PROGRAM)
		fd = library.find_executable(client, id->bytes, id->size, NULL);
	else
		fd = library.find_debuginfo(client, id->bytes, id->size, NULL);
	/* A connection that stayed open would pass to a command that we start. */
	library.end(client);
	if (fd >= 0 || !transfer->cancelled)
		return fd;
	forget_absence(id);
	return -ETIME;
}

static void explain(struct dstrace_error *problem, int err, const struct dstrace_fetch *fetch,
		    const char *urls)
{
	if (err == -EFBIG)
		dstrace_describe(
			problem, err,
			"cannot fetch %s %s: it is too large. Raise DEBUGINFOD_MAXSIZE for it.",
			fetch->what, fetch->path);
	else
		dstrace_describe(
			problem, err,
			"cannot fetch %s %s from %s: %s. Nothing more is fetched, so names, lines and sources may be missing; %s, or unset DEBUGINFOD_URLS.",
			fetch->what, fetch->path, urls,
			err == -ETIME ? "the time limit was reached" : strerror(-err),
			err == -ETIME ? "raise DEBUGINFOD_TIMEOUT or DEBUGINFOD_MAXTIME"
				      : "check the server and DEBUGINFOD_CACHE_PATH");
}

static int fetch_locked(const struct server_request *request, const char *urls,
			struct dstrace_error *problem)
{
	static const char *const kinds[] = { [SERVED_DEBUG] = "the debug information of",
					     [SERVED_PROGRAM] = "the file",
					     [SERVED_SOURCE] = "the source file" };
	int64_t now = clock_in_ns(CLOCK_MONOTONIC);
	struct transfer transfer = { .watcher = request->watcher,
				     .fetch = { .size = sizeof(transfer.fetch),
						.what = kinds[request->kind],
						.path = request->path },
				     .began = now,
				     .stepped = now,
				     .rests = now < library.rests_until };
	int fd;

	if (!load_library())
		return dstrace_fail(
			problem, -ENOSYS,
			"DEBUGINFOD_URLS is set, but " LIBRARY
			" cannot be loaded, so nothing is fetched. Install it, or unset the variable.");
	fd = ask(request, &transfer);
	transfer.fetch.url = NULL;
	transfer.fetch.has_ended = true;
	if (request->watcher->fetching)
		request->watcher->fetching(request->watcher->context, &transfer.fetch);
	if (fd >= 0 || fd == -ENOENT || transfer.rests)
		return fd;
	explain(problem, fd, &transfer.fetch, urls);
	if (fd != -EFBIG)
		library.rests_until = clock_in_ns(CLOCK_MONOTONIC) + REST_NS;
	return fd;
}

int server_fetch(const struct server_request *request, struct part *part)
{
	struct dstrace_error problem = DSTRACE_ERROR_INIT;
	const char *urls = secure_getenv("DEBUGINFOD_URLS");
	int fd, err;

	*part = (struct part){ .fd = -1 };
	if (!urls || !urls[strspn(urls, " ")] || !request->id->size)
		return -ENOENT;
	pthread_mutex_lock(&library.lock);
	fd = fetch_locked(request, urls, &problem);
	pthread_mutex_unlock(&library.lock);
	if (problem.code && request->watcher->warn)
		request->watcher->warn(request->watcher->context, problem.message);
	if (fd < 0)
		return -ENOENT;
	/* Its descriptor may be open for writing, and is not closed on exec. */
	err = part_reopen(part, fd, NULL);
	close(fd);
	return err ? -ENOENT : 0;
}
