/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Translating perf's records into the log records and data that the module would have made. */
#ifndef DSTRACE_FOLLOWER_TRANSLATE_H
#define DSTRACE_FOLLOWER_TRANSLATE_H

#include <stdbool.h>
#include <stdint.h>

/* Turns perf's records up to @time into messages. False if some must wait for later ones. */
bool translate_records(uint64_t time);

#endif
