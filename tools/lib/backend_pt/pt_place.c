// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* A FUP just before the kernel is entered is an interrupt or a fault. A system call has none. */
#include "backend_pt/pt_place.h"

bool pt_sight(struct pt_place *place, const struct packet *packet, struct sighting *sighting)
{
	uint64_t address = place->context.last_ip;
	enum packet_kind type = packet->kind;

	if (type == PKT_PSBEND || (place->in_user && type == PKT_TNT))
		place->interrupted_at = 0;
	if (type == PKT_PGD || type == PKT_OVF)
		place->in_user = false;
	if ((type != PKT_TIP && type != PKT_PGE && type != PKT_FUP) ||
	    packet->compression == pt_ipc_suppressed)
		return false;
	if (is_kernel_address(address)) {
		place->in_user = false;
		return false;
	}
	*sighting = (struct sighting){
		.to = address,
		.begins_run = !place->in_user && address != place->interrupted_at,
	};
	place->in_user = true;
	place->interrupted_at = type == PKT_FUP ? address : 0;
	return true;
}
