# SPDX-License-Identifier: GPL-2.0

dstrace_objects := $(call objects,$(wildcard tools/dstrace/*.c tools/dstrace/*/*.c))

# A header of another folder is included by its path from here, such as "print/json.h".
$(dstrace_objects): private USER_CPPFLAGS += -iquote tools/dstrace
lint/tidy/tools/dstrace/%: TIDY_FLAGS += -iquote tools/dstrace

$(B)/bin/dstrace: private LDLIBS += $(LIBDSTRACE_LIBS)
$(B)/bin/dstrace: $(dstrace_objects) $(B)/lib/libdstrace.a
	$(link)

PROGRAMS += $(B)/bin/dstrace
