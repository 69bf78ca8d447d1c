/* SPDX-License-Identifier: GPL-2.0 */
/* Where an exception comes to in a function, by the tables that the compiler has left. */
#ifndef HISTORY_LANDING_PADS_H
#define HISTORY_LANDING_PADS_H

#include "modules.h"

/* For an exception that comes out of the instruction at @address. 0 if it has none. */
uint64_t landing_pad_of(const struct module *module, uint64_t address);

#endif
