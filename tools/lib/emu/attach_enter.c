// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * One thread maps the image, and prepares in it all that can fail. Then the others are pointed at
 * the image, and one store commits them all.
 */
#include <dirent.h>
#include <fnmatch.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/procfs.h"
#include "emu/attach_borrow.h"
#include "emu/attach_enter.h"
#include "emu/tracer.h"

#define HAS_FSGSBASE	2    /* in AT_HWCAP2 */
#define PIDFD_OF_THREAD 0200 /* since Linux 6.9 */

static const char *const failures[] = {
	[FAILURE_NO_POOL] =
		"it cannot open or map the trace buffers; raise its limits on files and "
		"address space, or attach as its user, in its namespaces",
	[FAILURE_NO_MEMORY] = "it has no memory for the translator; raise its limit on address "
			      "space with 'prlimit --as'",
	[FAILURE_NO_PROC] = "it cannot read its own /proc/self/maps; mount /proc for it",
};

struct entry {
	struct freeze *freeze;
	const struct survey *survey;
	struct entering *entering;
	struct loan *loans; /* one for each thread */
	size_t claimed;
	struct door *door; /* in our copy of the image */
	uint64_t others;   /* the rooms of the visitors but the first */
	uint64_t size;
};

static void *in_image(const struct image *image, uint64_t address)
{
	return image->bytes + (address - image->base);
}

static int refuse(struct entry *entry, int code, const char *why)
{
	entry->entering->why = why;
	return code;
}

/* The translator watches what is written to these, once it has seen one opened. */
static bool has_proc_file_open(pid_t tid)
{
	char path[PATH_MAX];
	const struct dirent *entry;
	bool found = false;
	DIR *folder;

	(void)snprintf(path, sizeof(path), "/proc/%d/fd", tid);
	folder = opendir(path);
	if (!folder)
		return true;
	while (!found && (entry = readdir(folder))) {
		ssize_t size = readlinkat(dirfd(folder), entry->d_name, path, sizeof(path) - 1);

		path[MAX(size, 0)] = '\0';
		found = !fnmatch("*/[0-9]*/mem", path, 0) || !fnmatch("*/[0-9]*/comm", path, 0);
	}
	closedir(folder);
	return found;
}

static void fill_door(struct entry *entry)
{
	const struct image *image = entry->entering->image;
	struct door *door = in_image(image, image_symbol(image, "emu_door"));
	struct image_facts *facts = in_image(image, door->facts);

	door->vdso = entry->survey->vdso.start;
	entry->others = image->base + roundup(image->size, POOL_PAGE);
	door->count = entry->freeze->threads.count;
	door->has_fsgsbase = !!(getauxval(AT_HWCAP2) & HAS_FSGSBASE);
	door->writes_to_proc = has_proc_file_open(entry->freeze->threads.at[0].tid);
	door->may_use_socket = entry->entering->may_use_socket;
	facts->size = entry->others + (door->count - 1ULL) * VISITOR_ROOM - image->base;
	entry->size = facts->size;
	entry->door = door;
	entry->entering->awaited = door->awaited;
}

static int claim_tracers(struct entry *entry)
{
	struct pool *pool = entry->entering->pool;
	struct freeze *freeze = entry->freeze;

	/* tracer_claim() would wait for us to free one. */
	if (freeze->threads.count > pool->capacity - shared_load(&pool->used))
		return refuse(entry, -ENOMEM,
			      "there is no room for the rings of all its threads; a smaller "
			      "--buffer makes some");
	for_each_tracee(thread, freeze) {
		struct loan *loan = &entry->loans[entry->claimed];
		int result = loan_begin(loan, freeze, thread);
		struct emu_tracer *tracer = result ? NULL : tracer_claim(pool, getpid());

		if (!tracer)
			return result ?: -ENOMEM;
		loan->visitor.tracer = tracer->index;
		loan->visitor.number = entry->claimed++;
	}
	return 0;
}

/* This reaches across users and namespaces. If it fails, the process tries the pool's path. */
static void send_pool(const struct entry *entry, int their_socket)
{
	pid_t tid = entry->loans[0].thread->tid;
	int process = syscall(SYS_pidfd_open, tid, tid == entry->freeze->pid ? 0 : PIDFD_OF_THREAD);
	int socket = process < 0 ? -1 : syscall(SYS_pidfd_getfd, process, their_socket, 0);
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(sizeof(int))];
	} rights = { .header = { .cmsg_len = CMSG_LEN(sizeof(int)),
				 .cmsg_level = SOL_SOCKET,
				 .cmsg_type = SCM_RIGHTS } };
	struct msghdr message = { .msg_control = &rights, .msg_controllen = sizeof(rights) };

	memcpy(CMSG_DATA(&rights.header), &entry->entering->pool_fd, sizeof(int));
	if (socket >= 0) {
		sendmsg(socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
		close(socket);
	}
	if (process >= 0)
		close(process);
}

static int prepare(struct entry *entry)
{
	const struct image *image = entry->entering->image;
	struct loan *first = &entry->loans[0];
	enum report report = REPORT_SOCKET;
	int result = memory_write(entry->freeze->memory, image->base, image->bytes, image->filled);
	uint64_t value = 0;

	result = result ?: loan_send(first, entry->door, entry->door->prepare, entry->door->first);
	while (!result && report != REPORT_DONE) {
		result = loan_await_report(first, &report, &value);
		if (!result && report == REPORT_SOCKET)
			send_pool(entry, value);
	}
	if (result || !value)
		return result;
	result = loan_unmap(first, entry->survey, image->base, entry->size);
	return result ?: refuse(entry, -ENOMEM, failures[MIN(value, FAILURE_NO_PROC)]);
}

static int map_image(struct entry *entry)
{
	uint64_t base = entry->entering->image->base;
	int64_t mapped;
	int result = loan_map(&entry->loans[0], entry->survey, base, entry->size, &mapped);

	if (result || mapped == (int64_t)base)
		return result;
	result = loan_end(&entry->loans[0]);
	if (result)
		return result;
	if (mapped == -EACCES || mapped == -EPERM)
		return refuse(entry, -EACCES,
			      "it may not have memory that is both writable and executable; only "
			      "the hardware can trace it");
	return refuse(entry, -ENOMEM, failures[FAILURE_NO_MEMORY]);
}

static bool is_nested(pid_t tid)
{
	struct stat ours, theirs;
	char path[64];

	(void)snprintf(path, sizeof(path), "/proc/%d/ns/pid", tid);
	return !stat("/proc/self/ns/pid", &ours) && !stat(path, &theirs) &&
	       ours.st_ino != theirs.st_ino;
}

static void begin_tracers(const struct entry *entry)
{
	struct birth birth = { .pid = entry->freeze->pid,
			       .nested = is_nested(entry->loans[0].thread->tid) };
	struct pool *pool = entry->entering->pool;

	for (size_t i = 0; i < entry->claimed; i++) {
		char name[THREAD_NAME_SIZE] = "";

		birth.tid = entry->loans[i].thread->tid;
		read_thread_name(birth.tid, name);
		memcpy(birth.name, name, sizeof(birth.name) - 1);
		tracer_begin(pool, pool_tracer(pool, entry->loans[i].visitor.tracer), &birth);
	}
}

static int commit(struct entry *entry)
{
	const struct image *image = entry->entering->image;
	uint64_t flag = image_symbol(image, "emu_door") + offsetof(struct door, committed);
	int result = 0;

	for (size_t i = 1; i < entry->claimed && !result; i++)
		result = loan_send(&entry->loans[i], entry->door, entry->door->arrive,
				   entry->others + i * VISITOR_ROOM - sizeof(struct visitor));
	if (result)
		return result;
	begin_tracers(entry);
	entry->claimed = 0;
	return memory_write(entry->freeze->memory, flag, &(uint8_t){ true }, 1);
}

int enter_process(struct freeze *freeze, const struct survey *survey, struct entering *entering)
{
	struct entry entry = { .freeze = freeze, .survey = survey, .entering = entering };
	int result;

	entry.loans = calloc(freeze->threads.count, sizeof(*entry.loans));
	if (!entry.loans)
		return -ENOMEM;
	fill_door(&entry);
	result = claim_tracers(&entry) ?: map_image(&entry) ?: prepare(&entry) ?: commit(&entry);
	for (size_t i = 0; i < entry.claimed; i++)
		tracer_unclaim(pool_tracer(entering->pool, entry.loans[i].visitor.tracer));
	free(entry.loans);
	return result;
}
