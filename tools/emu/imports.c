// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>

#include "guest_process.h"
#include "imports.h"

static uintptr_t dynamic_value(const struct link_map *object, Elf64_Sxword tag)
{
	for (const Elf64_Dyn *entry = object->l_ld; entry->d_tag != DT_NULL; entry++) {
		if (entry->d_tag == tag)
			return entry->d_un.d_val;
	}
	return 0;
}

void imports_replace(const char *name, void *replacement)
{
	/* The executable comes first, and the loader has made its addresses absolute. */
	const struct link_map *qemu = _r_debug.r_map;
	const Elf64_Rela *slots = (const void *)dynamic_value(qemu, DT_JMPREL);
	const Elf64_Sym *symbols = (const void *)dynamic_value(qemu, DT_SYMTAB);
	const char *names = (const void *)dynamic_value(qemu, DT_STRTAB);
	size_t count =
		slots && symbols && names ? dynamic_value(qemu, DT_PLTRELSZ) / sizeof(*slots) : 0;

	for (size_t i = 0; i < count; i++) {
		uintptr_t slot = qemu->l_addr + slots[i].r_offset;

		if (strcmp(names + symbols[ELF64_R_SYM(slots[i].r_info)].st_name, name) != 0)
			continue;
		if (mprotect((void *)(slot - slot % POOL_PAGE), POOL_PAGE, PROT_READ | PROT_WRITE))
			break;
		*(void **)slot = replacement;
		return;
	}
	errx(EXIT_OWN_FAILURE, "dstrace cannot use this QEMU: its calls of %s are out of reach",
	     name);
}
