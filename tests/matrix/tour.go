// SPDX-License-Identifier: GPL-2.0

// Reaches point() through interfaces, closures, generics, defer and a panic.
package main

import "sort"

var sink int

//go:noinline
func point() {
	sink++
}

// Its symbol, main.cold, looks like a part of the main of C.
//
//go:noinline
func cold() {
	point()
	sink++
}

type priced interface{ price() int }

type item int

func (it item) price() int {
	point()
	return int(it)
}

//go:noinline
func order[T priced](it T) {
	defer func() {
		if recover() != nil {
			cold()
		}
	}()
	if priced(it).price() > 2 {
		panic("too many")
	}
}

func main() {
	numbers := []item{3, 1, 2}

	for _, number := range numbers {
		order(number)
		point()
	}
	sort.Slice(numbers, func(i, j int) bool {
		point()
		return numbers[i] < numbers[j]
	})
}
