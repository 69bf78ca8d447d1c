# SPDX-License-Identifier: GPL-2.0
#
# The matrix of compilers, linkers and languages. Each cell builds its own program.

# For the guest, which has no compiler.
TEST_PROGRAMS += $(B)/tests/tour
$(B)/tests/tour: tests/matrix/tour.c tests/matrix/other.c tests/matrix/tour.h
	$(call build-workload,-O2 -fPIE -pie tests/matrix/other.c)

.PHONY: test-matrix
test-matrix:
	@scripts/install-packages build test matrix
	+@$(submake) all
	@tests/matrix/all '$(T)'
