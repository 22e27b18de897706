//! Messages as lines of standard input and output.

use std::io;

use agent_client_protocol::Lines;
use futures::{Sink, Stream, sink, stream};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Stdin, stdin, stdout};

const MAX_MESSAGE_MIB: u64 = 32;

pub(super) fn transport()
-> Lines<impl Sink<String, Error = io::Error> + Send, impl Stream<Item = io::Result<String>> + Send>
{
    let outgoing = sink::unfold(stdout(), |mut output, line: String| async move {
        output.write_all((line + "\n").as_bytes()).await?;
        output.flush().await?;
        Ok::<_, io::Error>(output)
    });
    let incoming = stream::try_unfold(BufReader::new(stdin()), |mut input| async move {
        let message = next_message(&mut input).await?;
        Ok::<_, io::Error>(message.map(|message| (message, input)))
    });
    Lines::new(Box::pin(outgoing), Box::pin(incoming))
}

async fn next_message(input: &mut BufReader<Stdin>) -> io::Result<Option<String>> {
    let limit = MAX_MESSAGE_MIB << 20;
    loop {
        let mut line = Vec::new();
        let mut limited = (&mut *input).take(limit + 1);
        let length = limited.read_until(b'\n', &mut line).await?;
        if length == 0 {
            return Ok(None);
        } else if length as u64 > limit {
            let problem = format!("a message is over {MAX_MESSAGE_MIB} MiB. Attach less at once");
            return Err(io::Error::other(problem));
        }
        let line = String::from_utf8_lossy(&line);
        let message = line.trim_start_matches('\u{feff}').trim();
        if !message.is_empty() {
            return Ok(Some(message.to_owned()));
        }
    }
}
