// SPDX-License-Identifier: GPL-2.0
//! Reaches point() through traits, closures, generics and a panic.
use std::hint::black_box;

#[no_mangle]
#[inline(never)]
pub fn point() {
    black_box(0);
}

struct Guard;

impl Drop for Guard {
    #[inline(never)]
    fn drop(&mut self) {
        point();
        black_box(1);
    }
}

trait Priced {
    fn price(&self) -> usize;
}

impl Priced for usize {
    fn price(&self) -> usize {
        point();
        black_box(*self)
    }
}

#[inline(never)]
fn order<T: Priced>(item: T) -> usize {
    let _guard = Guard;
    let price = black_box(&item as &dyn Priced).price();

    assert!(price < 3);
    price
}

fn main() {
    let mut numbers = black_box(vec![3usize, 1, 2]);

    std::panic::set_hook(Box::new(|_| {
        point();
        black_box(2);
    }));
    for &number in &numbers {
        if std::panic::catch_unwind(|| order(number)).is_err() {
            point();
        }
    }
    numbers.sort_by(|left, right| {
        point();
        left.cmp(right)
    });
    black_box(numbers);
}
