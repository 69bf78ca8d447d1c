// SPDX-License-Identifier: GPL-2.0
/* pages-to-core X: writes the pages of X.addr and X.dump as a core file, for dstrace's --image. */
#include <elf.h>
#include <err.h>
#include <stdio.h>
#include <sys/param.h>

#include "input.h"

static void put(const void *bytes, size_t size)
{
	if (fwrite(bytes, 1, size, stdout) != size || fflush(stdout))
		err(1, "cannot write the core file");
}

int main(int argc, char **argv)
{
	static const char zeros[PAGE];
	Elf64_Ehdr header = {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
			     EV_CURRENT },
		.e_type = ET_CORE,
		.e_machine = EM_X86_64,
		.e_version = EV_CURRENT,
		.e_phoff = sizeof(header),
		.e_ehsize = sizeof(header),
		.e_phentsize = sizeof(Elf64_Phdr),
	};
	size_t headers_size, dump_offset;
	struct pages pages;

	if (argc != 2)
		errx(2, "usage: pages-to-core X >CORE");
	pages = pages_open(argv[1]);
	if (pages.count >= PN_XNUM)
		errx(1, "%s has too many scattered pages for a core file", pages.dump_path);
	header.e_phnum = pages.count;
	headers_size = sizeof(header) + pages.count * sizeof(Elf64_Phdr);
	dump_offset = roundup(headers_size, PAGE);

	put(&header, sizeof(header));
	for (const struct span *span = pages.spans; span < pages.spans + pages.count; span++) {
		Elf64_Phdr segment = {
			.p_type = PT_LOAD,
			.p_flags = PF_R | PF_X,
			.p_offset = dump_offset + span->offset,
			.p_vaddr = span->address,
			.p_filesz = span->size,
			.p_memsz = span->size,
			.p_align = PAGE,
		};

		put(&segment, sizeof(segment));
	}
	put(zeros, dump_offset - headers_size);
	put(pages.dump, pages.dump_size);
	return 0;
}
