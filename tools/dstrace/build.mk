# SPDX-License-Identifier: GPL-2.0

dstrace_objects := $(call objects,$(wildcard tools/dstrace/*.c tools/dstrace/*/*.c))

# A header of another folder is included by its path from here, such as "print/json.h".
$(dstrace_objects): private USER_CPPFLAGS += -iquote tools/dstrace
lint/tidy/tools/dstrace/%: TIDY_FLAGS += -iquote tools/dstrace

# The names of system calls, as initialisers of an array.
call_lists := $(B)/obj/system_calls_32.inc $(B)/obj/system_calls_64.inc
$(call_lists): $(B)/obj/system_calls_%.inc:
	$(call say,GEN,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) -E -dM -include asm/unistd_$*.h -x c /dev/null -o $@.macros
	$(Q)sed -En 's/^.define __NR_([a-z0-9_]+) ([0-9]+)$$/[\2] = "\1",/p' $@.macros | sort >$@
$(call objects,tools/dstrace/hang/system_calls.c) lint/tidy/tools/dstrace/hang/system_calls.c: $(call_lists)
$(call objects,tools/dstrace/hang/system_calls.c): private USER_CPPFLAGS += -iquote $(B)/obj
lint/tidy/tools/dstrace/hang/%: TIDY_FLAGS += -iquote $(B)/obj

# It holds a copy of the script.
$(call objects,tools/dstrace/gdb/launch.c): tools/gdb/dstrace-replay.py

$(B)/bin/dstrace: private LDLIBS += $(LIBDSTRACE_LIBS)
$(B)/bin/dstrace: $(dstrace_objects) $(B)/lib/libdstrace.a
	$(link)

PROGRAMS += $(B)/bin/dstrace
