// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* A FUP just before the kernel is entered is an interrupt or a fault. A system call has none. */
#include "backend_pt/pt_place.h"

bool pt_sight(struct pt_place *place, const struct pt_packet *packet, struct sighting *sighting)
{
	uint64_t address = place->context.last_ip;
	enum pt_packet_type type = packet->type;

	if (type == ppt_psbend || (place->in_user && (type == ppt_tnt_8 || type == ppt_tnt_64)))
		place->interrupted_at = 0;
	if (type == ppt_tip_pgd || type == ppt_ovf)
		place->in_user = false;
	if ((type != ppt_tip && type != ppt_tip_pge && type != ppt_fup) ||
	    packet->payload.ip.ipc == pt_ipc_suppressed)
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
	place->interrupted_at = type == ppt_fup ? address : 0;
	return true;
}
