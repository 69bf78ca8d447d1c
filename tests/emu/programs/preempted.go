// SPDX-License-Identifier: GPL-2.0

// Goroutines that only a signal can preempt, garbage collections that must stop them, growing
// stacks, a fault that becomes a panic, and a child process.
package main

import (
	"fmt"
	"os/exec"
	"runtime"
	"sync/atomic"
)

var stop int32
var nowhere *int

func spin(done chan<- bool) {
	for atomic.LoadInt32(&stop) == 0 {
	}
	done <- true
}

func sum(depth int) int {
	if depth == 0 {
		return 0
	}
	return len(make([]byte, depth%100)) + sum(depth-1)
}

func fault() {
	defer func() { fmt.Println(recover()) }()
	*nowhere = 1
}

func main() {
	done := make(chan bool)

	runtime.GOMAXPROCS(2)
	for i := 0; i < 2; i++ {
		go spin(done)
	}
	for i := 1; i <= 3; i++ {
		fmt.Println(sum(5000 * i))
		runtime.GC()
	}
	atomic.StoreInt32(&stop, 1)
	fmt.Println(<-done, <-done)
	fault()
	text, err := exec.Command("echo", "a child").Output()
	fmt.Println(string(text), err)
}
