// SPDX-License-Identifier: GPL-2.0
/* Converts the BTS records of a 32-bit kernel to struct dstrace_bts_record. */
#include <linux/dstrace.h>

#include "bts/records.h"
#include "core/base/abilities.h"
#include "core/base/address.h"

/**
 * dstrace_bts_widen() - turn the hardware's records into the sink's, in place
 * @buffer: has room for @count of the sink's
 * @count: how many there are
 */
void dstrace_bts_widen(void *buffer, size_t count)
{
	size_t words_per_field = dstrace_abilities.field_size / sizeof(u32);
	struct dstrace_bts_record *records = buffer;

	if (IS_ENABLED(CONFIG_X86_64))
		return;
	/* From the last, so that none is overwritten before it is read. */
	while (count--) {
		const u32 *words = buffer + count * dstrace_abilities.bts_record_size;
		struct dstrace_bts_record record = {
			.from	= dstrace_address(words[0]),
			.to	= dstrace_address(words[words_per_field]),
			.flags	= words[2 * words_per_field],
		};

		records[count] = record;
	}
}
