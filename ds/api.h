/* SPDX-License-Identifier: GPL-2.0 */
/* What the ds_* calls of BTS and of PEBS have in common. */
#ifndef DSTRACE_DS_API_H
#define DSTRACE_DS_API_H

#include "ds/buffer.h"

/* Each ignores a NULL tracer if its ds_* call does. */
int ds_tracer_start(struct ds_tracer *tracer, struct dstrace_config *config, void *base,
		    size_t size, size_t th);
void ds_tracer_release(struct ds_tracer *tracer);
void ds_tracer_suspend(struct ds_tracer *tracer);
void ds_tracer_resume(struct ds_tracer *tracer);
int ds_tracer_release_noirq(struct ds_tracer *tracer);
int ds_tracer_suspend_noirq(struct ds_tracer *tracer);
int ds_tracer_resume_noirq(struct ds_tracer *tracer);
int ds_tracer_reset(struct ds_tracer *tracer);

#endif /* DSTRACE_DS_API_H */
