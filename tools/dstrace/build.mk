# SPDX-License-Identifier: GPL-2.0

dstrace_objects := $(call objects,$(wildcard tools/dstrace/*.c tools/dstrace/*/*.c))

$(B)/bin/dstrace: private LDLIBS += $(LIBDSTRACE_LIBS)
$(B)/bin/dstrace: $(dstrace_objects) $(B)/lib/libdstrace.a
	$(link)

PROGRAMS += $(B)/bin/dstrace
