// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "base/search.h"
#include "perf_write/save_generated.h"
#include "perf_write/save_memory.h"

#define KERNEL_PAGE 4096

/* So much is copied at least, for the sake of neighbours that have no name. */
#define GENERATED_CODE_BYTES 8192

/* The kernel hands out memory for BPF in such chunks, and fills what is unused with INT3. */
#define CHUNK	    64
#define UNUSED	    0xcccccccc
#define LARGEST_BPF (64 << 20)

static bool is_bpf(const char *name)
{
	return !strncmp(name, "bpf_", strlen("bpf_"));
}

void save_generated_symbol(struct sink *sink, const struct dstrace_origin *at, uint64_t address,
			   uint64_t size, const char *name)
{
	static const struct dstrace_origin before = { .pid = -1, .cpu = -1 };
	struct ksymbol_record record = {
		.address = address,
		.size = size,
		.type = name && is_bpf(name) ? PERF_RECORD_KSYMBOL_TYPE_BPF
					     : PERF_RECORD_KSYMBOL_TYPE_OOL,
		.flags = name ? 0 : PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER,
	};

	sink_index_next(sink);
	sink_put_event(sink, at ?: &before, PERF_RECORD_KSYMBOL, 0, &record, sizeof(record),
		       name ?: "");
}

void generated_note(generated_list *list, struct sink *sink, uint64_t address, const char *rest)
{
	struct generated_symbol symbol = { address, NULL };

	if (!strstr(rest, "\t[__builtin__") && !strstr(rest, "\t[bpf]"))
		return;
	symbol.name = strndup(rest, strcspn(rest, "\t"));
	if (!symbol.name || !array_add(list, symbol)) {
		free(symbol.name);
		sink->failure = -ENOMEM;
	}
}

/* The memory of a program begins with its size and some padding. */
static bool begins_other_code(const uint32_t words[2])
{
	return words[1] == UNUSED &&
	       (words[0] == UNUSED || (words[0] % CHUNK == 0 && words[0] <= LARGEST_BPF));
}

/* Symbols have no sizes, and the next code may have no name, as a socket's filter has none. */
static uint64_t find_end(int kcore, const struct generated_symbol *symbol, uint64_t next)
{
	uint64_t end = symbol->address - symbol->address % CHUNK + CHUNK;
	uint32_t words[2];

	if (!is_bpf(symbol->name) || !read_kernel_memory(kcore, end, words, sizeof(words)))
		return MIN(symbol->address + KERNEL_PAGE, next);
	/* What is not mapped reads as zeros. */
	while (end < next && (words[0] || words[1]) && !begins_other_code(words)) {
		end += CHUNK;
		if (!read_kernel_memory(kcore, end, words, sizeof(words)))
			break;
	}
	return MIN(end, next);
}

void generated_save(generated_list *list, struct sink *sink, int kcore, bool with_code)
{
	array_sort(list, compare_keys);
	for (size_t i = 0; i < list->count; i++) {
		struct generated_symbol *symbol = &list->at[i];
		uint64_t next = i + 1 < list->count ? symbol[1].address : UINT64_MAX;
		uint64_t size = find_end(kcore, symbol, next) - symbol->address;

		save_generated_symbol(sink, NULL, symbol->address, size, symbol->name);
		if (with_code)
			save_kernel_memory(sink, kcore, symbol->address,
					   MAX(size, GENERATED_CODE_BYTES));
		free(symbol->name);
	}
	free(list->at);
}
