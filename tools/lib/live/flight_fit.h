/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Making what a flight recorder holds fit the room that its recording has. */
#ifndef DSTRACE_LIVE_FLIGHT_FIT_H
#define DSTRACE_LIVE_FLIGHT_FIT_H

#include "live/recorder_state.h"

/* Once every tracer is sealed: forgets the oldest data, where @writer would refuse the newest. */
void flight_fit(struct dstrace_recorder *recorder, struct dstrace_writer *writer);

#endif
