/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The translator as a source of tracers, with no tracing hardware. */
#ifndef DSTRACE_SOURCE_EMU_SOURCE_H
#define DSTRACE_SOURCE_EMU_SOURCE_H

#include "source/source.h"

extern const struct source_ops emu_source;

#endif
