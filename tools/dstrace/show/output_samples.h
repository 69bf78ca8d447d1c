/* SPDX-License-Identifier: GPL-2.0 */
/* A batch of samples in each format. */
#ifndef OUTPUT_SAMPLES_H
#define OUTPUT_SAMPLES_H

#include "show_format.h"

/* The caller has printed the thread's heading. */
void samples_as_text(struct printer *printer, const struct dstrace_item *item);
void samples_as_raw(struct printer *printer, const struct dstrace_item *item);
void samples_as_json(struct printer *printer, const struct dstrace_item *item);

#endif
