// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/param.h>

#include "base/guest.h"
#include "base/libc.h"
#include "cache/code_files.h"
#include "calls/memory.h"
#include "calls/names.h"
#include "calls/peers.h"
#include "calls/proc.h"
#include "calls/proc_exe.h"
#include "calls/proc_listing.h"
#include "calls/proc_path.h"

#define PROC "/proc/"

/* Which argument is the path. If it is the second, the first is a folder. */
enum path_place {
	PATH_FIRST,
	PATH_SECOND
};

static int folder_of(const struct call *call, enum path_place place)
{
	return place == PATH_SECOND ? (int)call->args[0] : AT_FDCWD;
}

/* Returns its last part, which is empty if it cannot be read. */
static const char *read_path(char path[PATH_MAX], const struct call *call, enum path_place place)
{
	const char *id = path + strlen(PROC);

	if (!guest_read_string(path, call->args[place], PATH_MAX))
		return "";
	if (!strncmp(path, PROC, strlen(PROC)))
		peer_await_program(call->thread, parse_number(&id, 10));
	return path_last_part(path);
}

static long read_any_link(struct call *call, enum path_place place)
{
	char path[PATH_MAX], target[PATH_MAX];
	bool is_exe = !strcmp(read_path(path, call, place), "exe");
	long result = call_kernel(call);
	size_t size;

	if (result <= 0 || !is_exe || !exe_read_link(target, folder_of(call, place), path))
		return result;
	/* A caller may count on the zeros that it has put in its buffer. */
	size = MIN(strlen(target), (uint32_t)call->args[place + 2]);
	memset(target + size, 0, MAX(size, (size_t)result) - size);
	if (!guest_write(call->args[place + 1], target, MAX(size, (size_t)result)))
		return -EFAULT;
	return size;
}

long call_readlink(struct call *call)
{
	return read_any_link(call, PATH_FIRST);
}

long call_readlinkat(struct call *call)
{
	return read_any_link(call, PATH_SECOND);
}

static long call_following(const struct call *call, enum path_place place, const char *path)
{
	struct call changed = *call;
	struct exe_path found;
	long result;

	if (!exe_follow(&found, folder_of(call, place), path))
		return call_kernel(call);
	put_text(call->thread->low, found.path);
	changed.args[place] = (uint64_t)call->thread->low;
	result = call_kernel(&changed);
	exe_release(&found);
	return result;
}

static long examine(const struct call *call, enum path_place place, uint64_t flags)
{
	char path[PATH_MAX];

	if ((flags & AT_SYMLINK_NOFOLLOW) || strcmp(read_path(path, call, place), "exe") != 0)
		return call_kernel(call);
	return call_following(call, place, path);
}

long call_with_path(struct call *call)
{
	return examine(call, PATH_FIRST, 0);
}

long call_statx(struct call *call)
{
	return examine(call, PATH_SECOND, call->args[2]);
}

long call_fstatat(struct call *call)
{
	return examine(call, PATH_SECOND, call->args[3]);
}

long call_faccessat(struct call *call)
{
	return examine(call, PATH_SECOND, 0);
}

static bool lists_mappings(const char *name)
{
	return !strcmp(name, "maps") || !strcmp(name, "smaps") || !strcmp(name, "numa_maps");
}

static bool changes_task(const char *name)
{
	return !strcmp(name, "comm") || !strcmp(name, "mem");
}

static void note_opened(struct thread *thread, int fd)
{
	struct task_file file;

	if (!task_file_identify(&file, fd))
		return;
	if (lists_mappings(file.name))
		listing_opened(fd, file.own, NO_FIGURES, file.id);
	else if (file.own && figures_in(file.name))
		listing_opened(fd, true, figures_in(file.name), file.id);
	else if (file.own)
		shared_store(&space.writes_to_proc, true);
	else if (!strcmp(file.name, "mem"))
		peer_set_free(thread, file.id, MISS_PTRACE);
}

static long open_file(struct call *call, enum path_place place, uint64_t flags)
{
	bool writes = (flags & O_ACCMODE) != O_RDONLY;
	char path[PATH_MAX];
	const char *name = read_path(path, call, place);
	long result;

	if (!strcmp(name, "exe") && !(flags & O_NOFOLLOW) && !writes)
		return call_following(call, place, path);
	result = call_kernel(call);
	if (result >= 0 && writes)
		code_file_opened(result);
	if (result >= 0 && (writes ? changes_task(name) : lists_mappings(name) || figures_in(name)))
		note_opened(call->thread, result);
	return result;
}

long call_open(struct call *call)
{
	return open_file(call, PATH_FIRST, call->args[1]);
}

long call_creat(struct call *call)
{
	return open_file(call, PATH_FIRST, O_WRONLY);
}

long call_openat(struct call *call)
{
	return open_file(call, PATH_SECOND, call->args[2]);
}

long call_openat2(struct call *call)
{
	struct open_how how;

	if (!guest_read(&how, call->args[2], sizeof(how)))
		return call_kernel(call);
	/* Each way to restrict the search would also refuse the link. */
	return open_file(call, PATH_SECOND, how.flags | (how.resolve ? O_NOFOLLOW : 0));
}

/* A descriptor may be copied, so its number tells nothing. */
long call_write(struct call *call)
{
	struct task_file file;
	long result;

	if (!space.writes_to_proc || !task_file_identify(&file, call->args[0]) || !file.own)
		return call_kernel(call);
	result = call_kernel(call);
	if (result > 0 && !strcmp(file.name, "mem"))
		regions_distrust_all(call->thread);
	if (result >= 0 && !strcmp(file.name, "comm"))
		name_written(call->thread, &file);
	return result;
}
