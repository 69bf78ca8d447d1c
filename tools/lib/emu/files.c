// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <dstrace/device.h>

#include "base/error.h"
#include "emu/files.h"

#define DEFAULT_PATH "/bin:/usr/bin"
#define PLUGIN	     "dstrace-emu.so"
/* The plugin knows the insides of this series. */
#define QEMU_SERIES "7.2"
#define NEEDS_QEMU \
	"emulation needs QEMU 7.2, from Debian 12's package qemu-user (Debian 13's loads no plugin), and "

int search_path(const char *name, int (*attempt)(const char *path, void *context), void *context)
{
	const char *folders = getenv("PATH") ?: DEFAULT_PATH;
	int failure = -ENOENT;

	if (!name[0] || strchr(name, '/'))
		return attempt(name, context);
	do {
		int length = strcspn(folders, ":"), result = -ENOENT;
		char path[PATH_MAX];

		if (snprintf(path, sizeof(path), "%.*s%s%s", length, folders, length ? "/" : "",
			     name) < PATH_MAX)
			result = attempt(path, context);
		if (result == -EACCES)
			failure = result;
		else if (result != -ENOENT && result != -ENOTDIR && result != -ESTALE)
			return result;
		folders += length;
	} while (*folders++);
	return failure;
}

/* It is in what --version prints; to run that would add to every start. */
static bool is_known_series(const char *path)
{
	static const char wanted[] = " version " QEMU_SERIES ".";
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	void *bytes = MAP_FAILED;
	struct stat file;
	bool found;

	if (fd < 0)
		return false;
	if (!fstat(fd, &file))
		bytes = mmap(NULL, file.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	if (bytes == MAP_FAILED)
		return false;
	found = memmem(bytes, file.st_size, wanted, strlen(wanted));
	munmap(bytes, file.st_size);
	return found;
}

static int try_qemu(const char *path, void *found)
{
	if (access(path, X_OK) || !realpath(path, found))
		return -ENOENT;
	return is_known_series(found) ? 0 : -ENOEXEC;
}

static bool find_beside(const char *file, const char *relative, char *found)
{
	char real[PATH_MAX], path[2 * PATH_MAX];

	if (!realpath(file, real))
		return false;
	*strrchr(real, '/') = '\0';
	snprintf(path, sizeof(path), "%s/%s", real, relative);
	return realpath(path, found) && !access(found, R_OK);
}

/* From bin, lib, lib64 or lib/ARCH: in the build folder, or in PREFIX/lib/dstrace. */
static bool find_near(const char *file, char *found)
{
	return find_beside(file, "../lib/" PLUGIN, found) ||
	       find_beside(file, "../lib/dstrace/" PLUGIN, found) ||
	       find_beside(file, "../../lib/dstrace/" PLUGIN, found);
}

static bool find_plugin(char *found)
{
	Dl_info library;

	if (find_near("/proc/self/exe", found))
		return true;
	return dladdr((void *)find_plugin, &library) &&
	       strstr(library.dli_fname, "libdstrace.so") &&
	       (find_beside(library.dli_fname, PLUGIN, found) ||
		find_near(library.dli_fname, found));
}

int emu_find_files(struct emu_files *files, struct dstrace_error *error)
{
	int result;

	if (sizeof(void *) < sizeof(uint64_t))
		return dstrace_fail(error, -EOPNOTSUPP,
				    "emulation needs a 64-bit dstrace, and this one is for i386; "
				    "use the hardware, or a 64-bit machine");
	result = search_path("qemu-x86_64", try_qemu, files->qemu_64);
	if (result == -ENOEXEC)
		return dstrace_fail(error, -EOPNOTSUPP, NEEDS_QEMU "%s is another version",
				    files->qemu_64);
	if (result)
		return dstrace_fail(error, -ENOPKG, NEEDS_QEMU "there is no qemu-x86_64 in PATH");
	if (search_path("qemu-i386", try_qemu, files->qemu_32))
		files->qemu_32[0] = '\0';
	if (!find_plugin(files->plugin))
		return dstrace_fail(
			error, -ENOPKG,
			"emulation needs " PLUGIN ", which 'make' builds, "
			"in ../lib or ../lib/dstrace from this program or libdstrace.so; "
			"the package dstrace has it too");
	return 0;
}

int dstrace_check_emulator(struct dstrace_error *error)
{
	struct emu_files files;

	return emu_find_files(&files, error);
}
