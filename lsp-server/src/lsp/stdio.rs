//! Standard input and output, with fewer hand-overs between threads than Tokio's own make.

use std::io::{self, BufRead, Write};
use std::pin::Pin;
use std::task::{Context, Poll};

use tokio::io::AsyncWrite;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

/// It reads on whatever the server does, so a client is never kept from finishing a message.
pub fn input() -> io::Result<UnboundedReceiver<Vec<u8>>> {
    let (sender, receiver) = unbounded_channel();
    std::thread::Builder::new().spawn(move || {
        let mut input = io::BufReader::with_capacity(64 << 10, io::stdin());
        while let Ok(bytes @ [_, ..]) = input.fill_buf() {
            let length = bytes.len();
            _ = sender.send(bytes.to_vec());
            input.consume(length);
        }
    })?;
    Ok(receiver)
}

/// Writes on the thread that has the message.
pub struct Output;

impl AsyncWrite for Output {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Poll::Ready(io::stdout().write_all(bytes).map(|()| bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(io::stdout().flush())
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.poll_flush(context)
    }
}
