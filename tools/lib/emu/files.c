// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "emu/files.h"

#define DEFAULT_PATH "/bin:/usr/bin"
#define TRANSLATOR   "dstrace-emu.so"
#define DECODER	     "libZydis.so"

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
	return find_beside(file, "../lib/" TRANSLATOR, found) ||
	       find_beside(file, "../lib/dstrace/" TRANSLATOR, found) ||
	       find_beside(file, "../../lib/dstrace/" TRANSLATOR, found);
}

static bool find_translator(char *found)
{
	Dl_info library;

	if (find_near("/proc/self/exe", found))
		return true;
	return dladdr((void *)find_translator, &library) &&
	       strstr(library.dli_fname, "libdstrace.so") &&
	       (find_beside(library.dli_fname, TRANSLATOR, found) ||
		find_near(library.dli_fname, found));
}

static int match_decoder(struct dl_phdr_info *object, size_t size __attribute__((unused)),
			 void *found)
{
	return !strncmp(basename(object->dlpi_name), DECODER, strlen(DECODER)) &&
	       snprintf(found, PATH_MAX, "%s", object->dlpi_name) < PATH_MAX;
}

int emu_find_files(struct emu_files *files, struct dstrace_error *error)
{
	if (sizeof(void *) < sizeof(uint64_t))
		return dstrace_fail(error, -EOPNOTSUPP,
				    "emulation needs a 64-bit dstrace, and this one is for i386; "
				    "use the hardware, or a 64-bit machine");
	if (!find_translator(files->translator))
		return dstrace_fail(
			error, -ENOPKG,
			"emulation needs " TRANSLATOR ", which 'make' builds, "
			"in ../lib or ../lib/dstrace from this program or libdstrace.so; "
			"the package dstrace has it too");
	if (!dl_iterate_phdr(match_decoder, files->decoder))
		return dstrace_fail(
			error, -ENOPKG,
			"emulation needs the shared " DECODER ", and this program has "
			"not loaded it; link the program with that, not with libZydis.a");
	return 0;
}
