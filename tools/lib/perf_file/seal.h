/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * A note, or one of the kernel's kinds of record, is sealed with a checksum of itself and its
 * offset. That lies in the unused half of its CPU field, where no other reader looks.
 */
#ifndef DSTRACE_PERF_FILE_SEAL_H
#define DSTRACE_PERF_FILE_SEAL_H

#include <stdbool.h>
#include <stdint.h>

/* @record begins with its header, has the size that this gives, and may be unaligned. */
void seal_record(uint64_t offset, char *record);
bool seal_holds(uint64_t offset, const char *record);

#endif
