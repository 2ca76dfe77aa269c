//! Reproduces the miscompilation because of which the syntax checker's `eat` uses an `if`. With rustc 1.95.0 for
//! x86-64, this program prints `1 1` without optimisation and `1 0` with `-O`.

struct Cursor {
    tokens: Vec<u8>,
    at: usize,
}

impl Cursor {
    fn kind(&self) -> u8 {
        self.tokens[self.at]
    }

    fn eat(&mut self, kind: u8) -> bool {
        let found = self.kind() == kind;
        self.at += usize::from(found);
        found
    }

    #[inline(never)]
    fn expect(&mut self) -> u8 {
        if self.eat(7) { 1 } else { self.kind() }
    }
}

fn main() {
    let mut cursor = Cursor { tokens: std::hint::black_box(vec![7, 2]), at: 0 };
    let result = cursor.expect();
    println!("{result} {}", cursor.at);
}
