# SPDX-License-Identifier: GPL-2.0

EXAMPLES := $(addprefix $(B)/examples/,crash bts-debugger region fuzz)

# Unoptimised, so that its trace follows its source.
$(call objects,examples/crash.c): USER_CFLAGS += -O0 -g
$(addprefix $(B)/examples/,bts-debugger region fuzz): $(LIBDSTRACE)
$(addprefix $(B)/examples/,region fuzz): private LDLIBS += $(LIBDSTRACE_LIBS)

$(EXAMPLES): $(B)/examples/%: $(B)/obj/examples/%.o
	$(link)

PROGRAMS += $(EXAMPLES)
