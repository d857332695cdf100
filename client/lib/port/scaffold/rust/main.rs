//! Answers each line of standard input. Written by `tercet verify --scaffold rust`.

use std::io::{self, BufRead, Write};

fn main() -> io::Result<()> {
    // A panic is reported in its reply.
    std::panic::set_hook(Box::new(|_| {}));
    for line in io::stdin().lock().lines() {
        let reply = port::answer(&line?);
        let mut out = io::stdout().lock();
        out.write_all(reply.as_bytes())?;
        out.flush()?;
    }
    Ok(())
}
