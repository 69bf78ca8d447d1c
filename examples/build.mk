# SPDX-License-Identifier: GPL-2.0

EXAMPLES := $(addprefix $(B)/examples/,crash bts-debugger)

# Unoptimised, so that its trace follows its source.
$(call objects,examples/crash.c): USER_CFLAGS += -O0 -g
$(B)/examples/bts-debugger: $(LIBDSTRACE)

$(EXAMPLES): $(B)/examples/%: $(B)/obj/examples/%.o
	$(link)

PROGRAMS += $(EXAMPLES)
