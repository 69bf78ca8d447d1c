/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* /dev/dstrace as a source of tracers. */
#ifndef DSTRACE_SOURCE_DEVICE_SOURCE_H
#define DSTRACE_SOURCE_DEVICE_SOURCE_H

#include "source/source.h"

extern const struct source_ops device_source;

#endif
