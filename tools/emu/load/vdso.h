/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel maps the vDSO after the dynamic loader, which for us it has not seen. Where addresses
 * are not random they must be those of a native run, so the vDSO makes way and then comes back.
 */
#ifndef DSTRACE_EMU_LOAD_VDSO_H
#define DSTRACE_EMU_LOAD_VDSO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_VDSO_PIECES 8

struct vdso {
	uint64_t code; /* or 0 */
	bool narrow;   /* it is the one for 32-bit programs */

	/* Until it is put down: the code and the pages of data before it, a mapping each. */
	uint64_t start;
	uint64_t size;
	uint64_t sizes[MAX_VDSO_PIECES];
	size_t count;
};

/* One of these before the program is mapped, if the kernel allows. The second is for a 32-bit one.
 */
void vdso_lift(struct vdso *vdso);
void vdso_exchange(struct vdso *vdso);

void vdso_put_down(struct vdso *vdso);

#endif
