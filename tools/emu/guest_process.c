// SPDX-License-Identifier: GPL-2.0
#include "guest_process.h"

struct guest_process process;
