/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BACKEND_H
#define BACKEND_H

#include "record_options.h"

/* Opens the recorder that @job asks for. If it does without the module, it says so. */
int backend_open(const struct job *job, struct dstrace_recorder **recorder,
		 struct dstrace_error *error);

#endif
