// SPDX-License-Identifier: GPL-2.0
// A list is changed while it is being read. It is built to abort on a panic. Exit status: 134
use std::cell::RefCell;

fn main() {
    let queue = RefCell::new(vec![1, 2, std::env::args().count()]);
    for &job in queue.borrow().iter() {
        if job == 2 {
            queue.borrow_mut().push(4); // at fault
        }
    }
    println!("{}", queue.borrow().len());
}
