// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>

#include "decode/pt_packets.h"

size_t psb_first(const uint8_t *bytes, size_t size)
{
	const uint8_t *found = size ? memmem(bytes, size, PSB_BYTES, PSB_SIZE) : NULL;
	size_t start, end;

	if (!found)
		return size;
	/* The payload of the packet before may end in the same pattern. */
	start = found - bytes;
	for (end = start; end + 2 <= size && !memcmp(bytes + end, PSB_BYTES, 2);)
		end += 2;
	return start + (end - start) % PSB_SIZE;
}

size_t psb_last(const uint8_t *bytes, size_t size)
{
	for (size_t end = size; end >= PSB_SIZE; end--) {
		if (!memcmp(bytes + end - PSB_SIZE, PSB_BYTES, PSB_SIZE))
			return end - PSB_SIZE;
	}
	return size;
}

bool packets_open(struct packets *packets, const uint8_t *bytes, size_t size)
{
	struct pt_config config = {
		.size = sizeof(config),
		.begin = (uint8_t *)bytes,
		.end = (uint8_t *)bytes + size,
	};

	*packets = (struct packets){ .decoder = pt_pkt_alloc_decoder(&config) };
	if (packets->decoder)
		pt_pkt_sync_set(packets->decoder, 0);
	return packets->decoder;
}

bool packets_next(struct packets *packets)
{
	int size = pt_pkt_next(packets->decoder, &packets->packet, sizeof(packets->packet));

	if (size > 0)
		packets->end += size;
	else
		packets->bad = size != -pte_eos;
	return size > 0;
}

void packets_close(struct packets *packets)
{
	pt_pkt_free_decoder(packets->decoder);
}
