// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <gelf.h>
#include <pthread.h>
#include <unistd.h>
#include <zstd.h>

#include "base/error.h"
#include "base/frames.h"
#include "model/code.h"
#include "model/moves.h"
#include "model/object_file.h"

#define UNPACKED_COPIES 256

struct opened_object {
	struct object_file file;
	const char *problem;
};

struct unpacked {
	const struct code_copy *copy;
	uint8_t *bytes; /* NULL if it is damaged */
};

struct code {
	const struct machine *machine;
	int fd;
	pthread_mutex_t lock; /* for the rest */
	bool no_memory;
	struct arena arena;
	struct table objects; /* by the index of the object */
	struct unpacked unpacked[UNPACKED_COPIES];
};

/* Some bytes, or else perhaps a reason. */
struct span {
	const uint8_t *bytes;
	size_t size;
	const char *missing;
	bool in_doubt;
};

static struct opened_object *open_object(struct code *code, const struct object *object)
{
	struct opened_object *opened = arena_alloc(&code->arena, sizeof(*opened));
	struct dstrace_error error = DSTRACE_ERROR_INIT;

	if (!opened || !table_put(&code->objects, object->index, opened))
		return NULL;
	if (object_file_open(&opened->file, object, code->machine, &error))
		opened->problem = arena_string(&code->arena, error.message, sizeof(error.message));
	return opened;
}

static struct opened_object *find_object(struct code *code, const struct object *object)
{
	return table_get(&code->objects, object->index) ?: open_object(code, object);
}

static struct span read_file(struct code *code, const struct dstrace_space *mapping,
			     uint64_t address)
{
	struct opened_object *opened = find_object(code, mapping->object);
	uint64_t offset = mapping->offset + (address - mapping->start);
	const char *bytes;
	size_t size;

	if (!opened) {
		code->no_memory = true;
		return (struct span){ 0 };
	}
	bytes = opened->file.elf ? elf_rawfile(opened->file.elf, &size) : NULL;
	if (!bytes || offset >= size)
		return (struct span){ .missing = opened->problem };
	return (struct span){ .bytes = (const uint8_t *)bytes + offset, .size = size - offset };
}

static struct span read_flat(const struct dstrace_space *mapping, uint64_t address)
{
	const struct bytes *flat = &mapping->object->flat;
	uint64_t offset = mapping->offset + (address - mapping->start);

	if (offset >= flat->size)
		return (struct span){ 0 };
	return (struct span){ .bytes = (uint8_t *)flat->at + offset, .size = flat->size - offset };
}

/* A file goes on past its mapping, where there may be another, or none. */
static struct span within_mapping(const struct dstrace_space *space, uint64_t address,
				  struct span span)
{
	const struct dstrace_space *next = space_above(space, address);

	if (next && span.size > next->start - address)
		span.size = next->start - address;
	return span;
}

static uint8_t *unpack(struct code *code, const struct code_copy *copy)
{
	uint8_t *bytes = malloc(copy->size), *packed = malloc(copy->packed_size);

	if (!bytes || !packed)
		code->no_memory = true;
	if (code->no_memory ||
	    frames_pread(code->fd, packed, copy->packed_size, copy->offset) !=
		    (int64_t)copy->packed_size ||
	    ZSTD_decompress(bytes, copy->size, packed, copy->packed_size) != copy->size) {
		free(bytes);
		bytes = NULL;
	}
	free(packed);
	return bytes;
}

static struct span read_copy(struct code *code, const struct code_copy *copy, uint64_t address,
			     const char *missing)
{
	struct unpacked *slot;

	if (!copy)
		return (struct span){ .missing = missing };
	if (copy->bytes)
		return (struct span){ .bytes = copy->bytes + (address - copy->address),
				      .size = copy->size - (address - copy->address) };
	slot = &code->unpacked[hash_number(copy->offset) % UNPACKED_COPIES];
	if (slot->copy != copy) {
		free(slot->bytes);
		*slot = (struct unpacked){ copy, unpack(code, copy) };
	}
	if (!slot->bytes)
		return (struct span){
			.missing =
				"a copy of code in the recording is damaged. That code is shown as gaps.",
		};
	address -= copy->address;
	return (struct span){ .bytes = slot->bytes + address, .size = copy->size - address };
}

/* What is there if no version says otherwise. */
static struct span read_mapped(struct code *code, const struct code_view *view, uint64_t address,
			       bool *transient)
{
	const struct machine *machine = code->machine;
	const struct dstrace_space *space =
		space_find(machine->dumped, address) ? machine->dumped : view->space;
	const struct dstrace_space *mapping = space_find(space, address);

	if (!mapping && is_kernel_address(address))
		return read_copy(
			code, machine_copy_at(machine, 0, -1, NULL, address), address,
			"the recording has no copy of kernel code that ran, which is shown as gaps. 'dstrace record' saves it where /proc/kcore is readable, and so does 'perf record --kcore'.");
	if (!mapping)
		return (struct span){ .missing = machine->unmapped_advice };
	/* Moved text has its file's names. A path is still decoded only with what was there. */
	if (mapping->move && machine->needs_code)
		mapping = &mapping->move->memory;
	if (mapping->object->patched)
		return (struct span){ .in_doubt = true };
	if (mapping->object->kind == OBJECT_FLAT)
		return within_mapping(space, address, read_flat(mapping, address));
	if (mapping->object->kind != OBJECT_ANONYMOUS)
		return within_mapping(space, address, read_file(code, mapping, address));
	*transient = true;
	return read_copy(
		code, machine_copy_at(machine, view->position, view->pid, mapping->object, address),
		address,
		"the recording has no copy of code that ran in anonymous memory, which is shown as gaps.");
}

static struct span read_span(struct code *code, const struct code_view *view, uint64_t address,
			     bool *transient)
{
	struct code_state state =
		versions_find(&code->machine->versions, view->position,
			      is_kernel_address(address) ? -1 : view->pid, address);
	struct span span = { .in_doubt = !state.certain };

	*transient |= state.transient;
	if (state.certain)
		span = state.copy ? read_copy(code, state.copy, address, NULL)
				  : read_mapped(code, view, address, transient);
	if (span.size > state.certain)
		span.size = state.certain;
	return span;
}

struct code_view code_simplify_view(const struct code *code, const struct code_view *view)
{
	return (struct code_view){ view->space, view->pid,
				   versions_unchanged_since(&code->machine->versions,
							    view->position) };
}

bool code_fetch(struct code *code, const struct code_view *view, uint64_t address,
		struct fetch *fetch)
{
	bool fetched;

	pthread_mutex_lock(&code->lock);
	fetch->size = 0;
	fetch->transient = false;
	while (fetch->size < sizeof(fetch->bytes)) {
		struct span span = read_span(code, view, address, &fetch->transient);
		size_t size = span.size;

		fetch->missing = span.missing;
		fetch->in_doubt = span.in_doubt;
		if (!span.size)
			break;
		if (size > sizeof(fetch->bytes) - fetch->size)
			size = sizeof(fetch->bytes) - fetch->size;
		memcpy(fetch->bytes + fetch->size, span.bytes, size);
		fetch->size += size;
		address += size;
	}
	fetched = !code->no_memory;
	pthread_mutex_unlock(&code->lock);
	return fetched;
}

bool code_read_page(struct code *code, const struct code_copy *copy,
		    const struct dstrace_space *mapping, uint64_t address, uint8_t *page)
{
	struct span span = { 0 };

	pthread_mutex_lock(&code->lock);
	if (!copy)
		span = read_file(code, mapping, address);
	else if (address - copy->address < copy->size)
		span = read_copy(code, copy, address, NULL);
	if (span.size)
		memcpy(page, span.bytes, span.size < CODE_PAGE_SIZE ? span.size : CODE_PAGE_SIZE);
	pthread_mutex_unlock(&code->lock);
	return span.size;
}

unsigned int code_bits(struct code *code, const struct code_view *view, uint64_t address)
{
	const struct dstrace_space *mapping = space_find(view->space, address);
	struct opened_object *opened;
	unsigned int bits = 0;
	GElf_Ehdr header;

	if (!mapping || mapping->object->kind == OBJECT_ANONYMOUS ||
	    mapping->object->kind == OBJECT_FLAT)
		return 0;
	pthread_mutex_lock(&code->lock);
	opened = find_object(code, mapping->object);
	if (opened && opened->file.elf && gelf_getehdr(opened->file.elf, &header))
		bits = header.e_machine == EM_386 ? 32 : 64;
	pthread_mutex_unlock(&code->lock);
	return bits;
}

struct code *code_open(const struct machine *machine, int fd)
{
	struct code *code = calloc(1, sizeof(*code));

	if (code) {
		code->machine = machine;
		code->fd = fd;
		pthread_mutex_init(&code->lock, NULL);
	}
	return code;
}

void code_close(struct code *code)
{
	if (!code)
		return;
	for (size_t i = 0; i < code->objects.room; i++) {
		struct opened_object *opened = code->objects.slots[i].value;

		if (opened)
			object_file_close(&opened->file);
	}
	for (size_t i = 0; i < UNPACKED_COPIES; i++)
		free(code->unpacked[i].bytes);
	free(code->objects.slots);
	arena_free(&code->arena);
	free(code);
}
