# SPDX-License-Identifier: GPL-2.0
#
# Kernels with dstrace built in. $(B)/builtin/small+debug is made from the
# fragments small.config and debug.config of this folder.

BUILTIN_SERIES := 6.1

.PHONY: test-builtin test-debug always
test-builtin:
	@scripts/install-packages
	+@$(submake) all $(B)/builtin/small $(B)/tests/singlestep $(B)/tests/loops
	@tests/builtin/boot.sh

test-debug:
	@scripts/install-packages
	+@$(submake) test-programs $(B)/builtin/small+debug
	@tests/run -b tests/builtin/debug-boots $(foreach pattern,$(T),'$(pattern)')

# The kernel's own make knows what has changed.
$(B)/builtin/%: always
	$(Q)scripts/build-kernel $(BUILTIN_SERIES) $@ $(patsubst %,tests/builtin/%.config,$(subst +, ,$*))
