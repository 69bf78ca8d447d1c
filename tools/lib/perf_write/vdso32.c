// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* A process can have only one vDSO. So a child gives up its own, asks for the other, and sends it.
 */
#include <asm/prctl.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/procfs.h"
#include "perf_write/vdso32.h"

#define ROOM (1 << 20)

/* Pages of data come first, and as many for either vDSO. */
struct own_vdso {
	uintptr_t start;
	uintptr_t code;
	uintptr_t end;
};

static int take_piece(const struct dstrace_writer_mapping *mapping, void *context)
{
	const char *name = mapping->path ?: "";
	struct own_vdso *own = context;

	if (!strcmp(name, "[vdso]"))
		own->code = mapping->start;
	else if (strncmp(name, "[vvar", strlen("[vvar")) != 0)
		return 0;
	own->start = own->start ?: mapping->start;
	own->end = mapping->start + mapping->length;
	return 0;
}

static void send_vdso(int fd, const struct own_vdso *own, size_t size)
{
	char *room = mmap(NULL, ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	_exit(room == MAP_FAILED || munmap(room, ROOM) ||
	      munmap((void *)own->start, own->end - own->start) ||
	      syscall(SYS_arch_prctl, ARCH_MAP_VDSO_32, room) != (long)size ||
	      write(fd, room + (own->code - own->start), size) < 0);
}

bool vdso32_fetch(void *to, size_t size)
{
	struct own_vdso own = {};
	sigset_t all, before;
	bool fetched;
	int ends[2];
	pid_t child;

	if (sizeof(void *) < sizeof(uint64_t) || visit_maps(gettid(), true, take_piece, &own) ||
	    !own.code || pipe2(ends, O_CLOEXEC | O_NONBLOCK))
		return false;
	/* The program that uses the library must see no SIGCHLD, and run no handler in the child.
	 */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	child = syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L);
	if (!child)
		send_vdso(ends[1], &own, size);
	fetched = child > 0 && waitpid(child, NULL, __WCLONE) == child &&
		  read(ends[0], to, size) == (ssize_t)size;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	close(ends[0]);
	close(ends[1]);
	return fetched;
}
