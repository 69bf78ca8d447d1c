// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

#include "base/log.h"
#include "perf_write/save_memory.h"

struct packed_code {
	struct note_code note;
	char bytes[ZSTD_COMPRESSBOUND(CODE_NOTE_BYTES) + 8];
};

static void save_packed(struct sink *sink, const struct dstrace_origin *at, unsigned int kind,
			uint64_t address, const char *bytes, size_t size)
{
	struct packed_code *packed = malloc(sizeof(*packed));
	ZSTD_CCtx *context = ZSTD_createCCtx();

	/* Damage must not turn into a wrong path. */
	if (!packed || !context ||
	    ZSTD_isError(ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1))) {
		sink->failure = -ENOMEM;
		size = 0;
	}
	for (size_t done = 0; done < size && !sink->failure; done += CODE_NOTE_BYTES) {
		size_t part = size - done < CODE_NOTE_BYTES ? size - done : CODE_NOTE_BYTES;
		size_t length = ZSTD_compress2(context, packed->bytes, sizeof(packed->bytes) - 8,
					       bytes + done, part);

		if (ZSTD_isError(length)) {
			sink->failure = -ENOMEM;
			break;
		}
		packed->note = (struct note_code){ address + done, part, length };
		memset(packed->bytes + length, 0, 8);
		sink_index_next(sink);
		sink_put_note(sink, at, kind, packed, sizeof(packed->note) + sink_padded(length));
	}
	ZSTD_freeCCtx(context);
	free(packed);
}

void save_memory(struct sink *sink, const struct dstrace_origin *at, uint64_t address,
		 const char *bytes, size_t size)
{
	save_packed(sink, at, NOTE_CODE, address, bytes, size);
}

void save_code_version(struct sink *sink, const struct dstrace_origin *at, uint64_t address,
		       const char *page)
{
	save_packed(sink, at, NOTE_CODE_VERSION, address, page, CODE_PAGE_SIZE);
}

void save_code_range(struct sink *sink, const struct dstrace_origin *at, enum code_note_kind kind,
		     uint64_t address, uint64_t size)
{
	sink_index_next(sink);
	sink_put_note(sink, at, (unsigned int)kind, &(struct note_range){ address, size },
		      sizeof(struct note_range));
}

static bool find_segment(int kcore, uint64_t address, Elf64_Phdr *segment)
{
	Elf64_Ehdr header;

	if (pread(kcore, &header, sizeof(header), 0) != sizeof(header))
		return false;
	for (size_t i = 0; i < header.e_phnum; i++) {
		if (pread(kcore, segment, sizeof(*segment),
			  header.e_phoff + i * sizeof(*segment)) == sizeof(*segment) &&
		    segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
			return true;
	}
	return false;
}

bool read_kernel_memory(int kcore, uint64_t address, void *bytes, size_t size)
{
	Elf64_Phdr segment;

	return find_segment(kcore, address, &segment) &&
	       pread(kcore, bytes, size, segment.p_offset + (address - segment.p_vaddr)) ==
		       (ssize_t)size;
}

bool save_kernel_memory(struct sink *sink, int kcore, uint64_t address, uint64_t size)
{
	char bytes[CODE_NOTE_BYTES];
	Elf64_Phdr segment;
	uint64_t inside;

	if (!find_segment(kcore, address, &segment))
		return false;
	inside = address - segment.p_vaddr;
	if (size > segment.p_filesz - inside)
		size = segment.p_filesz - inside;
	for (uint64_t done = 0; done < size;) {
		ssize_t got = pread(kcore, bytes,
				    size - done < sizeof(bytes) ? size - done : sizeof(bytes),
				    segment.p_offset + inside + done);

		if (got <= 0)
			return false;
		save_memory(sink, NULL, address + done, bytes, got);
		done += got;
	}
	return true;
}
