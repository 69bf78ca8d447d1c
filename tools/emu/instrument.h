/* SPDX-License-Identifier: GPL-2.0 */
/* What is added to the code that QEMU generates. */
#ifndef EMU_INSTRUMENT_H
#define EMU_INSTRUMENT_H

#include "qemu.h"

/* For the moment when @block has been translated, and is still a list of operations. */
void instrument_block(const struct qemu_block *block);

#endif
