// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * A name is not enough, since anyone may call a library libutil.so.1. The file must also lie in
 * one of the system's own folders, or define a symbol that the real library has. The symbol finds
 * the runtime that comes with a toolchain, wherever that is installed.
 */
#include <fnmatch.h>
#include <gelf.h>

#include "diff/runtime.h"

/* The suffix of a shared library, and that of glibc's before 2.34. */
#define SO	 ".so*"
#define GLIBC_SO "@(.so|-2.[0-9]*.so)*"

/* Both are patterns. The name of each version that a library defines is one of its symbols. */
static const struct {
	const char *name;
	const char *symbol;
} libraries[] = {
	{ "ld@(-linux*|)" GLIBC_SO, "GLIBC_*" },
	{ "lib@(c|m|mvec|dl|rt|pthread|util|anl|resolv|nsl|BrokenLocale|c_malloc_debug)" GLIBC_SO,
	  "GLIBC_*" },
	{ "libnss_@(files|dns|compat|hesiod|db)" GLIBC_SO, "GLIBC_*" },
	{ "@(ld-musl-*|libc|libc.musl-*)" SO, "__dls3" },
	{ "libgcc_s" SO, "_Unwind_RaiseException" },
	{ "libunwind" SO, "_Unwind_RaiseException" },
	{ "lib@(stdc++|c++abi)" SO, "__cxa_throw" },
	{ "libc++" SO, "_ZNSt3__1*" },
	{ "libatomic" SO, "__atomic_load" },
	{ "lib@(gomp|omp|iomp5)" SO, "GOMP_barrier" },
	{ "libgfortran" SO, "_gfortran_*" },
	{ "libquadmath" SO, "quadmath_snprintf" },
	{ "lib@(asan|hwasan|lsan|tsan|ubsan|clang_rt.*)" SO, "__sanitizer_*" },
};

#define SYSTEM_FOLDER "?(/usr)/lib?(32|64|x32)?(/*-linux-*)"

static bool matches(const char *pattern, const char *text)
{
	return !fnmatch(pattern, text, FNM_EXTMATCH | FNM_PATHNAME);
}

static bool table_defines(Elf *elf, Elf_Scn *table, size_t names, const char *pattern)
{
	Elf_Data *data = elf_getdata(table, NULL);
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, names, symbol.st_name);

		if (symbol.st_shndx != SHN_UNDEF && name && matches(pattern, name))
			return true;
	}
	return false;
}

static bool defines(Elf *elf, const char *pattern)
{
	for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;

		if (gelf_getshdr(section, &header) && header.sh_type == SHT_DYNSYM)
			return table_defines(elf, section, header.sh_link, pattern);
	}
	return false;
}

bool is_runtime(const struct object *object, Elf *elf)
{
	const char *path = object->path;

	if (object->kind != OBJECT_FILE)
		return object->kind == OBJECT_VDSO || matches("\\[@(vsyscall|uprobes)]", path);
	/* glibc loads these itself, to convert between character sets. */
	if (matches(SYSTEM_FOLDER "/gconv/*", path))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(libraries); i++) {
		if (matches(libraries[i].name, basename(path)) &&
		    (matches(SYSTEM_FOLDER "/*", path) || defines(elf, libraries[i].symbol)))
			return true;
	}
	return false;
}
