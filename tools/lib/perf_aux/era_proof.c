// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <gelf.h>

#include "decode/blocks.h"
#include "model/object_file.h"
#include "perf_aux/era_proof.h"
#include "perf_read/features.h"

struct entry_point {
	bool known;
	uint64_t offset; /* in the file; UINT64_MAX if it has none */
};

void proof_prepare(struct proof *proof)
{
	if (proof->blocks || proof->no_memory)
		return;
	/* The build ids come last in a file, and another build must prove nothing. */
	features_finish(proof->trace, NULL);
	proof->code = code_open(&proof->trace->machine, proof->trace->records.fd);
	proof->blocks = proof->code ? blocks_open(proof->code) : NULL;
	proof->no_memory = !proof->blocks;
}

enum verdict proof_of_branch(struct proof *proof, const struct code_view *view, uint64_t from,
			     uint64_t to)
{
	unsigned int bits = proof->blocks ? code_bits(proof->code, view, from) : 0;
	const struct block *block = bits ? blocks_find(proof->blocks, view, from, bits) : NULL;

	proof->no_memory |= bits && !block;
	if (!block || block->end == BLOCK_NO_CODE)
		return PROOF_UNKNOWN;
	if (block->last != from)
		return PROOF_NO;
	switch (block->end) {
	case BLOCK_JUMP:
	case BLOCK_CALL:
	case BLOCK_CONDITIONAL:
		return block->target == to ? PROOF_YES : PROOF_NO;
	case BLOCK_INDIRECT_JUMP:
	case BLOCK_INDIRECT_CALL:
	case BLOCK_RETURN:
	case BLOCK_FAR:
		return PROOF_YES;
	default:
		return PROOF_NO;
	}
}

static struct entry_point read_entry(const struct machine *machine, const struct object *object)
{
	struct entry_point entry = { .offset = UINT64_MAX };
	struct object_file file;
	GElf_Phdr segment;
	GElf_Ehdr header;

	if (object_file_open(&file, object, machine, NULL))
		return entry;
	entry.known = gelf_getehdr(file.elf, &header);
	for (int i = 0; entry.known && gelf_getphdr(file.elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD &&
		    header.e_entry - segment.p_vaddr < segment.p_filesz)
			entry.offset = header.e_entry - segment.p_vaddr + segment.p_offset;
	}
	object_file_close(&file);
	return entry;
}

enum verdict proof_of_entry(struct proof *proof, const struct dstrace_space *space,
			    uint64_t address)
{
	const struct dstrace_space *mapping = space_find(space, address);
	struct entry_point *entry;

	if (!mapping)
		return PROOF_NO;
	if (mapping->object->kind != OBJECT_FILE)
		return mapping->object->kind == OBJECT_VDSO ? PROOF_NO : PROOF_UNKNOWN;
	entry = table_get(&proof->entries, mapping->object->index);
	if (!entry) {
		entry = arena_alloc(&proof->arena, sizeof(*entry));
		if (!entry || !table_put(&proof->entries, mapping->object->index, entry)) {
			proof->no_memory = true;
			return PROOF_UNKNOWN;
		}
		*entry = read_entry(&proof->trace->machine, mapping->object);
	}
	if (!entry->known)
		return PROOF_UNKNOWN;
	return address - mapping->start + mapping->offset == entry->offset ? PROOF_YES : PROOF_NO;
}

void proof_close(struct proof *proof)
{
	free(proof->blocks);
	code_close(proof->code);
	free(proof->entries.slots);
	arena_free(&proof->arena);
}
