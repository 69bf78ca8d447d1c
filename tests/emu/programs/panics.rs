// SPDX-License-Identifier: GPL-2.0
//! Threads, a panic that is caught, and a stack overflow that the runtime reports by aborting.
use std::{panic, sync::mpsc, thread};

fn recurse(depth: u64) -> u64 {
    let frame = [depth; 64];

    if depth == u64::MAX {
        return 0;
    }
    recurse(depth + 1) + unsafe { std::ptr::read_volatile(&frame[1]) }
}

fn main() {
    let (sender, receiver) = mpsc::channel();

    for number in 1..=4u64 {
        let sender = sender.clone();
        thread::spawn(move || sender.send((0..1000 * number).sum::<u64>()));
    }
    drop(sender);
    println!("{}", receiver.iter().sum::<u64>());
    println!("{}", panic::catch_unwind(|| panic!("on purpose")).is_err());
    thread::spawn(|| recurse(0)).join().unwrap();
}
