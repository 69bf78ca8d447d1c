// SPDX-License-Identifier: GPL-2.0
// The last element has no next. Exit status: 101
fn largest_step(values: &[i32]) -> i32 {
    let mut largest = 0;
    for i in 0..values.len() {
        let step = values[i + 1] - values[i]; // at fault
        if step > largest {
            largest = step;
        }
    }
    largest
}

fn main() {
    let values: Vec<i32> = (0..std::env::args().count() as i32 + 9).collect();
    println!("{}", largest_step(&values));
}
