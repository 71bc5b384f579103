//! What a test printed, in bounded memory.

use std::collections::VecDeque;

/// How many bytes are kept of each end.
const KEPT: usize = 16 * 1024;

/// The start and the end of a stream.
#[derive(Clone, Debug, Default)]
pub(crate) struct Output {
    start: Vec<u8>,
    end: VecDeque<u8>,
    dropped: u64,
}

impl Output {
    pub(crate) fn push(&mut self, bytes: &[u8]) {
        let (first, rest) = bytes.split_at(bytes.len().min(KEPT - self.start.len()));
        self.start.extend(first);
        let excess = (self.end.len() + rest.len()).saturating_sub(KEPT);
        let from_end = excess.min(self.end.len());
        self.end.drain(..from_end);
        self.end.extend(&rest[excess - from_end..]);
        self.dropped += excess as u64;
    }

    pub(crate) fn text(&self) -> String {
        let mut bytes = self.start.clone();
        if self.dropped > 0 {
            bytes.extend(format!("\n[{} bytes left out]\n", self.dropped).as_bytes());
        }
        bytes.extend(&self.end);
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ends_are_the_same_however_the_stream_is_cut() {
        let stream: String = (0..20_000).map(|line| format!("{line}\n")).collect();
        let left_out = stream.len() - 2 * KEPT;
        let expected =
            format!("{}\n[{left_out} bytes left out]\n{}", &stream[..KEPT], &stream[KEPT + left_out..]);
        for piece in [1, 7, KEPT - 1, KEPT, KEPT + 1, 3 * KEPT, stream.len()] {
            let mut output = Output::default();
            stream.as_bytes().chunks(piece).for_each(|bytes| output.push(bytes));
            assert_eq!(output.text(), expected, "in pieces of {piece}");
        }
    }
}
