// SPDX-License-Identifier: GPL-2.0
/* The JSON members that name a location: its object, function and source line. */
#include "json_location.h"

void json_location_members(struct json *json, const struct dstrace_location *location)
{
	json_string(json, "object", location->object);
	if (location->has_offset)
		json_hex(json, "offset", location->offset);
	if (location->function) {
		json_string(json, "function", location->function);
		json_hex(json, "function_offset", location->function_offset);
	}
	if (location->symbol != location->function)
		json_string(json, "symbol", location->symbol);
	if (location->file) {
		json_string(json, "file", location->file);
		json_uint(json, "line", location->line);
	}
}
