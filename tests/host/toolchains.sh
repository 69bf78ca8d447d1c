#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A slice of the matrix that "make test-matrix" runs whole.

# shellcheck source=tests/matrix/lib.bash
. "$(dirname "$0")/../matrix/lib.bash"

test_c() {
	cell c gcc gold -O0
	cell c gcc mold -O2 -flto
	cell c clang lld -O2 -fbasic-block-sections=all
}

test_cxx() {
	cell cxx gcc bfd -O2
}

test_rust() {
	cell rust rustc lld -Copt-level=2
}

test_go() {
	cell go go bfd
}

test_stubs_of_bfd() {
	form gcc bfd -fcf-protection -Wl,-z,ibtplt,-z,lazy
}

test_stubs_of_mold() {
	form gcc mold -m32 -Wl,-z,lazy
}

test_retpolines_of_lld() {
	form gcc lld -Wl,-z,retpolineplt,-z,lazy
	form gcc lld -Wl,-z,retpolineplt -static
}

test_thunks_with_no_names() {
	form gcc bfd -fcf-protection=none -m{indirect-branch,function-return}=thunk-inline
}

run_tests "$@"
