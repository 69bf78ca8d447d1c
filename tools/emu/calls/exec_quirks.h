/* SPDX-License-Identifier: GPL-2.0 */
/* Where an exec depends on the version of Linux. */
#ifndef DSTRACE_EMU_CALLS_EXEC_QUIRKS_H
#define DSTRACE_EMU_CALLS_EXEC_QUIRKS_H

#include "emu/exec.h"

/* Whether the exec must fail with ETXTBSY, on a kernel where UNREADABLE_ARGUMENTS cannot tell. */
bool is_being_written(int fd);

/* For a program that is run by its descriptor. */
void name_after_file(struct handover *handover);

#endif
