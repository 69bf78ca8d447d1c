/* SPDX-License-Identifier: GPL-2.0 */
/* A location in the code, as the JSON of show and diff has it. */
#ifndef JSON_LOCATION_H
#define JSON_LOCATION_H

#include "json.h"

/* Adds what is known of @location to the open object, in LABEL_MAX bytes at most. */
void json_location_members(struct json *json, const struct dstrace_location *location);

#endif
