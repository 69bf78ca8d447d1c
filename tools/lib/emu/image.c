// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <dstrace/device.h>

#include "base/error.h"
#include "emu/image.h"
#include "emu/image_facts.h"

#define LOWEST_BASE 0x7e8000000000ULL
#define BASE_COUNT  128

#ifndef MFD_EXEC
#define MFD_EXEC 0x10U
#endif

struct headers {
	Elf64_Ehdr file;
	Elf64_Phdr segments[3];
	char loader[64];
};

uint64_t image_choose_base(void)
{
	uint8_t random;

	if (getrandom(&random, sizeof(random), GRND_NONBLOCK) != sizeof(random))
		random = getpid();
	return LOWEST_BASE + random % BASE_COUNT * IMAGE_ALIGNMENT;
}

static uint64_t find_clock(void)
{
	void *vdso = dlopen("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD), *clock;

	if (!vdso)
		return 0;
	clock = dlsym(vdso, "__vdso_clock_gettime");
	dlclose(vdso);
	return clock ? (uintptr_t)clock - getauxval(AT_SYSINFO_EHDR) : 0;
}

int image_build(struct image *image, uint64_t base, const struct pool *header,
		struct dstrace_error *error)
{
	struct image_facts facts = { base, 0, find_clock(), header->inode, "" };
	int result = image_link(image, base, error);
	uint64_t offset;

	if (result)
		return result;
	offset = image_symbol(image, "emu_facts") - base;
	if (offset > image->filled - sizeof(facts)) {
		image_free(image);
		return dstrace_fail(error, -ENOEXEC,
				    "%s belongs to another version of dstrace; install it again",
				    image->files.translator);
	}
	facts.size = image->size;
	memcpy(facts.pool_path, header->path, sizeof(facts.pool_path));
	memcpy(image->bytes + offset, &facts, sizeof(facts));
	return 0;
}

static struct headers make_headers(Elf64_Half type, uint64_t entry, Elf64_Phdr load)
{
	load.p_type = PT_LOAD;
	load.p_align = POOL_PAGE;
	return (struct headers){
		.file = {
			.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
				     EV_CURRENT },
			.e_type = type,
			.e_machine = EM_X86_64,
			.e_version = EV_CURRENT,
			.e_entry = entry,
			.e_phoff = offsetof(struct headers, segments),
			.e_ehsize = sizeof(Elf64_Ehdr),
			.e_phentsize = sizeof(Elf64_Phdr),
			.e_phnum = 3,
		},
		.segments = { load, { .p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W } },
	};
}

static int make_file(int *fd, const void *bytes, size_t size, struct dstrace_error *error)
{
	const unsigned int flags = MFD_CLOEXEC | MFD_ALLOW_SEALING;
	struct rlimit limit;

	if (!getrlimit(RLIMIT_FSIZE, &limit) && limit.rlim_cur < size)
		return dstrace_fail(error, -EFBIG,
				    "emulation keeps %zu KiB of code in a file, which is over your "
				    "limit on the size of files; raise it with 'ulimit -f'",
				    size >> 10);
	/* The flag is as new as Linux 6.3. */
	*fd = memfd_create("dstrace-emu", flags | MFD_EXEC);
	if (*fd < 0 && errno == EINVAL)
		*fd = memfd_create("dstrace-emu", flags);
	if (*fd < 0 && errno == EACCES)
		return dstrace_fail(
			error, -EACCES,
			"emulation executes a file in memory, which this system forbids; "
			"set the sysctl vm.memfd_noexec to 1 or 0");
	if (*fd < 0 || write(*fd, bytes, size) != (ssize_t)size ||
	    fcntl(*fd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_SHRINK | F_SEAL_GROW))
		return dstrace_fail(error, -errno, "cannot make a file in memory: %s",
				    strerror(errno));
	return 0;
}

static int make_loader(const struct pool *header, struct image_files *files,
		       struct dstrace_error *error)
{
	struct headers headers;
	struct image image;
	int result = image_build(&image, image_choose_base(), header, error);

	if (result)
		return result;
	headers = make_headers(ET_EXEC, image.entry,
			       (Elf64_Phdr){ .p_flags = PF_R | PF_W | PF_X,
					     .p_vaddr = image.base,
					     .p_filesz = image.filled,
					     .p_memsz = image.size });
	memcpy(image.bytes, &headers, sizeof(headers));
	files->base = image.base;
	result = make_file(&files->loader, image.bytes, image.filled, error);
	image_free(&image);
	return result;
}

/* It lies beside the pool's, in the recorder's folder of descriptors. */
static void name_file(char path[64], const struct pool *header, int fd)
{
	snprintf(path, 64, "%.*s/%d", (int)(strrchr(header->path, '/') - header->path),
		 header->path, fd);
}

int image_make(struct pool *header, struct image_files *files, struct dstrace_error *error)
{
	struct headers program = make_headers(ET_DYN, 0,
					      (Elf64_Phdr){ .p_flags = PF_R,
							    .p_filesz = sizeof(program),
							    .p_memsz = sizeof(program) });
	struct stat file;
	int result;

	*files = NO_IMAGE_FILES;
	result = make_loader(header, files, error);
	if (result)
		return result;
	name_file(program.loader, header, files->loader);
	program.segments[2] = (Elf64_Phdr){
		.p_type = PT_INTERP,
		.p_offset = offsetof(struct headers, loader),
		.p_filesz = sizeof(program.loader),
	};
	result = make_file(&files->program, &program, sizeof(program), error);
	if (result)
		return result;
	if (fstat(files->program, &file))
		return dstrace_fail(error, -errno, "cannot examine a file in memory: %s",
				    strerror(errno));
	name_file(header->image_path, header, files->program);
	header->image_inode = file.st_ino;
	return 0;
}

void image_close_files(const struct image_files *files)
{
	if (files->program >= 0)
		close(files->program);
	if (files->loader >= 0)
		close(files->loader);
}

int dstrace_check_emulator(struct dstrace_error *error)
{
	struct pool header = { .path = "/" };
	struct image_files files;
	int result = image_make(&header, &files, error);

	image_close_files(&files);
	return result;
}
