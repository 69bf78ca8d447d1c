/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Decoding the calling thread's BTS straight from its ring, with no recording in between. */
#ifndef DSTRACE_BACKEND_BTS_BTS_SELF_H
#define DSTRACE_BACKEND_BTS_BTS_SELF_H

#include "live/self_decoder.h"

extern const struct self_decoder_ops bts_self_decoder_ops;

#endif
