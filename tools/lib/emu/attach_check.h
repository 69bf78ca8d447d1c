/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Refusing a process that the translator would harm, before anything in it is changed. */
#ifndef DSTRACE_EMU_ATTACH_CHECK_H
#define DSTRACE_EMU_ATTACH_CHECK_H

#include "emu/attach_survey.h"

/* The reason, or NULL. It may be in @room. */
const char *check_process(const struct freeze *freeze, const struct survey *survey,
			  bool *may_use_socket, char *room, size_t size);

#endif
