/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel maps the vDSO after the dynamic loader, which for us it has not seen. Where addresses
 * are not random they must be those of a native run, so the vDSO makes way and then comes back.
 */
#ifndef DSTRACE_EMU_LOAD_VDSO_H
#define DSTRACE_EMU_LOAD_VDSO_H

#include <stddef.h>
#include <stdint.h>

struct vdso {
	uint64_t code; /* for AT_SYSINFO_EHDR, or 0 */

	/* While it is lifted: the code and the pages of data before it, one mapping after another.
	 */
	uint64_t start;
	uint64_t sizes[4];
	size_t count;
};

/* Where the kernel does not allow it, these do nothing. */
void vdso_lift(struct vdso *vdso);
void vdso_put_down(struct vdso *vdso);

#endif
