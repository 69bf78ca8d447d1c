/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The flight recorder, which keeps only the end of each trace and writes nothing before the finish.
 */
#ifndef DSTRACE_LIVE_FLIGHT_H
#define DSTRACE_LIVE_FLIGHT_H

#include "live/recorder_state.h"

int flight_pump(struct dstrace_recorder *recorder, struct dstrace_error *error);

#endif
