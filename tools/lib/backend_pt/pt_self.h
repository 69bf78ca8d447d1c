/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Decoding the calling thread's PT straight from its ring, with no recording in between. */
#ifndef DSTRACE_BACKEND_PT_PT_SELF_H
#define DSTRACE_BACKEND_PT_PT_SELF_H

#include "live/self_decoder.h"

extern const struct self_decoder_ops pt_self_decoder_ops;

#endif
