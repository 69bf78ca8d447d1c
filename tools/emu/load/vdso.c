// SPDX-License-Identifier: GPL-2.0
#include <asm/prctl.h>
#include <sys/mman.h>

#include "base/libc.h"
#include "base/state.h"
#include "cache/maps.h"
#include "load/segments.h"
#include "load/vdso.h"

#define LIFTED_DISTANCE (1 << 20)

static void take_piece(union map_record *record, void *context)
{
	const struct dstrace_log_map *map = &record->map;
	struct vdso *vdso = context;

	if (!strcmp(map->path, "[vdso]"))
		vdso->code = map->start;
	else if (strncmp(map->path, "[vvar", strlen("[vvar")) != 0)
		return;
	if (!vdso->count)
		vdso->start = map->start;
	if (vdso->count < MAX_VDSO_PIECES)
		vdso->sizes[vdso->count++] = map->length;
	vdso->size = map->start + map->length - vdso->start;
}

static void find_pieces(struct vdso *vdso)
{
	vdso->count = 0;
	maps_visit(0, UINT64_MAX, take_piece, vdso);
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

/* A process can have only one. */
void vdso_exchange(struct vdso *vdso)
{
	find_pieces(vdso);
	if (!vdso->count || sys(munmap, vdso->start, vdso->size))
		return;
	*vdso = (struct vdso){};
	if (!failed(sys(arch_prctl, ARCH_MAP_VDSO_32, 0)))
		find_pieces(vdso);
	vdso->narrow = vdso->count;
}

void vdso_put_down(struct vdso *vdso)
{
	uint64_t room = 0;

	if (vdso->count && space.wide != vdso->narrow)
		room = find_room(space.wide, vdso->size, -1);
	if (room)
		move(vdso, room);
}
