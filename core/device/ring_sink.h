/* SPDX-License-Identifier: GPL-2.0 */
/* The sink that writes a tracer's rings, wakes their reader and pauses their task. */
#ifndef DSTRACE_DEVICE_RING_SINK_H
#define DSTRACE_DEVICE_RING_SINK_H

#include "core/device/rings.h"

void dstrace_rings_init_sink(struct dstrace_rings *rings);
bool dstrace_rings_readable(const struct dstrace_rings *rings);
void dstrace_rings_wake(struct dstrace_rings *rings);
bool dstrace_rings_await_room(struct dstrace_rings *rings);
void dstrace_rings_queue_moment(struct dstrace_rings *rings);
void dstrace_rings_were_read(struct dstrace_rings *rings);

#endif /* DSTRACE_DEVICE_RING_SINK_H */
