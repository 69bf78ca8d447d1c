/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Following a thread through its packets without the code, which is not known yet. */
#ifndef DSTRACE_BACKEND_PT_PT_PLACE_H
#define DSTRACE_BACKEND_PT_PT_PLACE_H

#include "perf_aux/eras.h"

/* All that a reading of packets changes. It starts as all zeros. */
struct pt_place {
	bool synced;
	struct pt_context context;
	bool in_user;
	uint64_t interrupted_at; /* or 0 */
};

/* After the context has had @packet. True if that has an address where user mode ran. */
bool pt_sight(struct pt_place *place, const struct packet *packet, struct sighting *sighting);

#endif
