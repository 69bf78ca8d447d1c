// SPDX-License-Identifier: GPL-2.0
/*
 * plugins [ROUNDS]: calls into two libraries that take turns at the same addresses, loops so many
 * times, and calls the vDSO.
 */
#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>
#include <time.h>

static __attribute__((noinline)) void visit(const char *name, const char *symbol)
{
	void *library = dlopen(name, RTLD_LAZY);
	void (*function)(void) = library ? (void (*)(void))dlsym(library, symbol) : NULL;

	if (!function)
		errx(1, "%s", dlerror());
	function();
	dlclose(library);
}

int main(int argc, char **argv)
{
	volatile long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
	struct timespec now;

	visit("libz.so.1", "zlibVersion");
	visit("libzstd.so.1", "ZSTD_versionNumber");
	visit("libz.so.1", "zlibCompileFlags");
	while (rounds)
		rounds--;
	return clock_gettime(CLOCK_MONOTONIC, &now);
}
