// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "backend_bts/bts_backend.h"
#include "backend_bts/bts_cursor.h"
#include "backend_bts/bts_driver.h"
#include "backend_bts/bts_read.h"
#include "backend_bts/bts_record.h"
#include "backend_bts/bts_self.h"
#include "backend_bts/bts_write.h"

const struct backend bts_backend = {
	DSTRACE_TRACE_BTS,
	DSTRACE_UNIT_BTS,
	{ sizeof(struct dstrace_kind_info), "bts", "BTS", "branches", "record",
	  false /* has_samples */, false /* needs_code */ },
	&bts_record_ops,
	&bts_write_ops,
	&bts_read_ops,
	&bts_cursor_ops,
	&bts_driver,
	&bts_self_decoder_ops,
};
