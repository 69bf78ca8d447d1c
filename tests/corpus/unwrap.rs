// SPDX-License-Identifier: GPL-2.0
// A worker unwraps an error, and then the main thread does. Exit status: 101
fn port_of(address: &str) -> u16 {
    let (host, _) = address.split_once(':').unwrap();
    host.parse().unwrap() // at fault
}

fn main() {
    let worker = std::thread::spawn(|| port_of("localhost:80"));
    let port = worker.join().unwrap();
    println!("{}", port);
}
