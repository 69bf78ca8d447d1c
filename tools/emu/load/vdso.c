// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/mman.h>

#include "base/libc.h"
#include "base/state.h"
#include "load/segments.h"
#include "load/vdso.h"

#define LIFTED_DISTANCE (1 << 20)

static void find_pieces(struct vdso *vdso)
{
	long fd = sys(openat, AT_FDCWD, "/proc/self/maps", O_RDONLY), size;
	char text[PAGE];

	if (failed(fd))
		return;
	size = sys(read, fd, text, sizeof(text) - 1);
	sys(close, fd);
	text[failed(size) ? 0 : size] = '\0';
	for (const char *at = text, *end; (end = strchr(at, '\n')); at = end + 1) {
		const char *name = strchr(at, '[');
		uint64_t start;

		if (!name || name > end ||
		    (strncmp(name, "[vvar", 5) != 0 && strncmp(name, "[vdso", 5) != 0))
			continue;
		if (vdso->count == sizeof(vdso->sizes) / sizeof(vdso->sizes[0])) {
			vdso->count = 0;
			return;
		}
		start = parse_number(&at, 16);
		at++;
		if (!vdso->count)
			vdso->start = start;
		vdso->sizes[vdso->count++] = parse_number(&at, 16) - start;
	}
}

static void move(struct vdso *vdso, uint64_t to)
{
	uint64_t done = 0;

	for (size_t i = 0; i < vdso->count; done += vdso->sizes[i++]) {
		/* A kernel that seals them refuses the first. */
		if (failed(sys(mremap, vdso->start + done, vdso->sizes[i], vdso->sizes[i],
			       MREMAP_MAYMOVE | MREMAP_FIXED, to + done))) {
			vdso->count = 0;
			return;
		}
	}
	vdso->code += to - vdso->start;
	vdso->start = to;
}

void vdso_lift(struct vdso *vdso)
{
	find_pieces(vdso);
	if (vdso->count)
		move(vdso, space.image - LIFTED_DISTANCE);
}

void vdso_put_down(struct vdso *vdso)
{
	uint64_t size = 0, room;

	for (size_t i = 0; i < vdso->count; i++)
		size += vdso->sizes[i];
	room = size ? find_room(true, size, -1) : 0;
	if (room)
		move(vdso, room);
}
