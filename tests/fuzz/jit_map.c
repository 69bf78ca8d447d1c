// SPDX-License-Identifier: GPL-2.0
/* Any bytes as a JIT compiler's map. What a search finds must hold the address, and have a name. */
#include <string.h>

#include "fuzzer.h"
#include "symbols/perf_map.h"

static void search(const struct functions *functions, uint64_t address, bool must_find)
{
	const struct function *found = functions_find(functions, address);

	REQUIRE(found || !must_find);
	REQUIRE(!found || (found->start <= address && address < found->end));
	REQUIRE(!found || (*found->name && !strpbrk(found->name, "\r\n")));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct functions functions = { 0 };

	functions_add_perf_map(&functions, (const char *)data, size, "the map", NULL);
	for (size_t i = 0; i < functions.list.count; i++) {
		search(&functions, functions.list.at[i].start, true);
		search(&functions, functions.list.at[i].end - 1, false);
		search(&functions, functions.list.at[i].end, false);
	}
	functions_free(&functions);
	return 0;
}
