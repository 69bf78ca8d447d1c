/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The debug sections of an ELF file, however they are compressed. */
#ifndef DSTRACE_DEBUG_SECTIONS_H
#define DSTRACE_DEBUG_SECTIONS_H

#include "base/array.h"
#include "debug/reader.h"
#include "store/part.h"

/* Memory that stands in for the content of sections. It starts as all zeros. */
typedef ARRAY(void *) section_buffers_t;

/* The section that has this @name, or its old compressed form ".z..."; or NULL. */
Elf_Scn *debug_section(Elf *elf, const char *name);

/* The next such section after @section, which may be NULL. */
Elf_Scn *debug_section_after(Elf *elf, Elf_Scn *section, const char *name);

/* Empty if @section is NULL or still compressed. */
struct reader section_bytes(Elf_Scn *section);

/* Decompresses the sections that we read. Returns the name of one that is damaged, or NULL. */
const char *sections_unpack(Elf *elf, section_buffers_t *buffers);

/* Makes @bytes the content of @section, for libdw too. False if that fails. */
bool section_point_at(Elf_Scn *section, struct reader bytes);

/* The same with @bytes from malloc(), which it takes over. */
bool section_replace(Elf_Scn *section, void *bytes, size_t size, section_buffers_t *buffers);

void section_buffers_free(section_buffers_t *buffers);

#endif
