/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The module's table of CPU generations, which the library compiles too. */
#ifndef DSTRACE_BASE_GENERATION_H
#define DSTRACE_BASE_GENERATION_H

#include <linux/types.h>
#include <stdbool.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;

#include "core/generation.h"

#endif
