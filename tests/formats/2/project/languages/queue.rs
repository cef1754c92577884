pub const LIMIT: usize = 256;

/// Read it.
pub fn parse(mut x: u8) -> (u8,) {
    if x > 0 {
        log!("parsing it", "%4d {:>4}");
        x = (x + 1) * 2;
    }
    match x {
        0 => return (1,),
        _ => each(|n| n, [1, 2]),
    }
}

#[derive(Debug)]
struct Queue<T> { size: T }

enum Level { Low, High = 2 }

impl<T> Queue<T> {
    fn push(&self, item: u8) -> u8 { let local = item; local }
}

impl Pusher for Stack {
    fn push(&self, item: u8) -> u8 { item + 1 }
}

mod inner { pub trait Pusher { fn pop(&self); } }

macro_rules! twice { ($($x:expr),*) => { $($x * 2);* }; }

fn gone() -> u8 { 1 }
