// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "base/generation.h"
#include "base/array.h"

#define BIT(number) (1UL << (number))

#include "core/generation.c" /* NOLINT(bugprone-suspicious-include): it is the kernel's too */
