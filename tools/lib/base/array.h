/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Arrays that grow. */
#ifndef DSTRACE_BASE_ARRAY_H
#define DSTRACE_BASE_ARRAY_H

#include <stdbool.h>
#include <stdlib.h>

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#endif

/* An array that grows. It starts as all zeros, and ends with free(array.at). */
#define ARRAY(type)                                                        \
	struct {                                                           \
		type *at; /* NOLINT(bugprone-macro-parentheses): a type */ \
		size_t count;                                              \
		size_t room;                                               \
	}

/* Appends a value. False if there is no memory for it. */
#define array_add(array, value)                                                                   \
	({                                                                                        \
		typeof(array) array_ = (array);                                                   \
		if (array_->count == array_->room) {                                              \
			size_t room_ = array_->room ? 2 * array_->room : 2;                       \
			void *at_ = reallocarray(array_->at, room_, sizeof(typeof(*array_->at))); \
			if (at_) {                                                                \
				array_->at = at_;                                                 \
				array_->room = room_;                                             \
			}                                                                         \
		}                                                                                 \
		bool fits_ = array_->count < array_->room;                                        \
		if (fits_)                                                                        \
			array_->at[array_->count++] = (value);                                    \
		fits_;                                                                            \
	})

#endif
