// SPDX-License-Identifier: GPL-2.0
#include <elf.h>

#include "base/libc.h"
#include "base/vdso_32.h"

#define INT_80 "\xcd\x80"

#define search(start, end, bytes) search_bytes(start, end, bytes, sizeof(bytes) - 1)

struct vdso_32 vdso_32;

static uint64_t search_bytes(uint64_t at, uint64_t end, const char *bytes, size_t size)
{
	while (at + size <= end && memcmp((const void *)at, bytes, size) != 0)
		at++;
	return at + size <= end ? at : 0;
}

void vdso_32_find(uint64_t start, uint64_t end)
{
	if (memcmp((const void *)start, ELFMAG, SELFMAG) != 0)
		return;
	vdso_32.fast_call =
		search(start, end, "\x0f\x34" INT_80) ?: search(start, end, "\x0f\x05" INT_80);
	vdso_32.sigreturn = search(start, end, "\x58\xb8\x77\0\0\0" INT_80);
	vdso_32.rt_sigreturn = search(start, end, "\xb8\xad\0\0\0" INT_80);
}
