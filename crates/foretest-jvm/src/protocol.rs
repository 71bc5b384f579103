//! The bytes between foretest and a test JVM. The other end is `Channel.java` and `Message.java`.

use std::collections::BTreeMap;
use std::io::{self, Read};

use foretest_core::event::{Failure, Frame};

use crate::FoundTest;

/// Far above the recording of any test, and low enough to hold in memory.
const LONGEST_MESSAGE: u32 = 64 << 20;

/// The node in which a root class is searched for tests.
pub(crate) const DISCOVERY: usize = 1;
/// The container of all that a request runs.
pub(crate) const ROOT: usize = 2;

/// What a JVM says. The work of a request is a tree of numbered nodes.
#[derive(Debug, PartialEq)]
pub(crate) enum Message {
    Ready,
    /// What the agent saw since the last such message.
    Recorded(Vec<u8>),
    /// Printed by the thread of `node`, or of no node if that is 0.
    Output {
        node: usize,
        bytes: Vec<u8>,
    },
    Listed {
        keep_whole: bool,
        tests: Vec<FoundTest>,
    },
    Declared {
        node: usize,
        parent: usize,
        is_case: bool,
        class: String,
        id: String,
        invocation: String,
    },
    Started {
        node: usize,
        nanos: i64,
    },
    Threw {
        node: usize,
        is_assumption: bool,
        failure: Box<Failure>,
    },
    Skipped {
        node: usize,
        reason: String,
    },
    Ended {
        node: usize,
        nanos: i64,
    },
    /// The request is over. The JVM may be unfit for another.
    Done {
        needs_new_jvm: bool,
    },
    /// Why the JVM is about to end.
    Dying(Box<Failure>),
    Threads(Box<Failure>),
    /// What a command to a waiting JVM came to.
    Answer(u32),
    /// An entry of Jupiter's root store was written, or one that an earlier request left was read.
    UsedStore {
        entry: usize,
        is_write: bool,
    },
    /// A key of that store, by a name that is the same in every JVM, was looked up or given a value.
    UsedKey {
        name: String,
        is_write: bool,
    },
    /// The entry holds an object of this class, which is closed when the JVM ends.
    StoredResource {
        entry: usize,
        class: String,
    },
}

impl Message {
    /// The next message. The end of the stream is [`io::ErrorKind::UnexpectedEof`].
    pub(crate) fn read(stream: &mut impl Read) -> io::Result<Self> {
        let mut length = [0; 4];
        stream.read_exact(&mut length)?;
        let length = u32::from_be_bytes(length);
        if length > LONGEST_MESSAGE {
            return Err(io::Error::other(format!("a message of {length} bytes is past the limit of 64 MiB")));
        }
        let mut body = Vec::with_capacity(length.min(1 << 16) as usize);
        if stream.take(length.into()).read_to_end(&mut body)? < length as usize {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let mut fields = Fields(&body);
        let message = fields.message().filter(|_| fields.0.is_empty());
        message.ok_or_else(|| io::Error::other("a message is malformed"))
    }
}

struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn message(&mut self) -> Option<Message> {
        Some(match self.array::<1>()?[0] {
            1 => Message::Ready,
            2 => Message::Recorded(self.bytes()?.to_vec()),
            3 => Message::Output { node: self.index()?, bytes: self.bytes()?.to_vec() },
            4 => Message::Listed { keep_whole: self.flag()?, tests: self.list(Self::test)? },
            5 => Message::Declared {
                node: self.index()?,
                parent: self.index()?,
                is_case: self.flag()?,
                class: self.text()?,
                id: self.text()?,
                invocation: self.text()?,
            },
            6 => Message::Started { node: self.index()?, nanos: i64::from_be_bytes(self.array()?) },
            7 => {
                Message::Threw { node: self.index()?, is_assumption: self.flag()?, failure: self.failure()? }
            }
            8 => Message::Skipped { node: self.index()?, reason: self.text()? },
            9 => Message::Ended { node: self.index()?, nanos: i64::from_be_bytes(self.array()?) },
            10 => Message::Done { needs_new_jvm: self.flag()? },
            11 => Message::Dying(self.failure()?),
            12 => Message::Threads(self.failure()?),
            13 => Message::UsedStore { entry: self.index()?, is_write: self.flag()? },
            14 => Message::StoredResource { entry: self.index()?, class: self.text()? },
            15 => Message::UsedKey { name: self.text()?, is_write: self.flag()? },
            16 => Message::Answer(self.number()?),
            _ => return None,
        })
    }

    fn test(&mut self) -> Option<FoundTest> {
        Some(FoundTest { id: self.text()?, tags: self.list(Self::text)? })
    }

    fn failure(&mut self) -> Option<Box<Failure>> {
        Some(Box::new(Failure {
            exception: self.text()?,
            message: self.text()?,
            stack_trace: self.text()?,
            frames: self.list(Self::frame)?,
            ..Failure::default()
        }))
    }

    fn frame(&mut self) -> Option<Frame> {
        Some(Frame { class: self.text()?, method: self.text()?, file: self.text()?, line: self.number()? })
    }

    fn list<T>(&mut self, item: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| item(self)).collect()
    }

    fn text(&mut self) -> Option<String> {
        Some(String::from_utf8_lossy(self.bytes()?).into_owned())
    }

    fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.index()?;
        self.0.split_off(..length)
    }

    fn flag(&mut self) -> Option<bool> {
        Some(self.number()? != 0)
    }

    fn index(&mut self) -> Option<usize> {
        Some(self.number()? as usize)
    }

    fn number(&mut self) -> Option<u32> {
        self.array().map(u32::from_be_bytes)
    }

    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }
}

/// The classes that a TestNG class may need beside it. `Request.java` describes them.
#[derive(Default)]
pub(crate) struct OtherClasses {
    pub(crate) with_set_up: Vec<String>,
    pub(crate) all: Vec<String>,
}

/// Something to tell a JVM.
#[derive(Clone, Debug, Default)]
pub(crate) struct Command(pub(crate) Vec<u8>);

impl Command {
    pub(crate) fn warm_up() -> Self {
        Self(vec![1])
    }

    pub(crate) fn warm_up_fully() -> Self {
        Self(vec![5])
    }

    pub(crate) fn discover(root: &str, others: &OtherClasses) -> Self {
        Self(vec![2]).text(root).flag(false).flag(true).list(&[]).list(&[]).list(&others.all)
    }

    pub(crate) fn run(root: &str, ids: &[String], whole: bool, others: &OtherClasses) -> Self {
        Self(vec![2]).text(root).flag(true).flag(whole).list(ids).list(&others.with_set_up).list(&others.all)
    }

    pub(crate) fn dump_threads(stuck_node: usize) -> Self {
        Self(vec![3]).text(&stuck_node.to_string())
    }

    pub(crate) fn preload(test_class: &str) -> Self {
        Self(vec![6]).text(test_class)
    }

    pub(crate) fn redefine(classes: &[(String, Vec<u8>)]) -> Self {
        let names: Vec<String> = classes.iter().map(|(name, _)| name.clone()).collect();
        classes.iter().fold(Self(vec![7]).list(&names), |command, (_, bytes)| command.bytes(bytes))
    }

    pub(crate) fn reload(folders: &[String]) -> Self {
        Self(vec![8]).list(folders)
    }

    pub(crate) fn measure() -> Self {
        Self(vec![9])
    }

    pub(crate) fn quit() -> Self {
        Self(vec![4])
    }

    pub(crate) fn text(self, text: &str) -> Self {
        self.bytes(text.as_bytes())
    }

    fn bytes(self, bytes: &[u8]) -> Self {
        let mut command = self.count(bytes.len());
        command.0.extend(bytes);
        command
    }

    pub(crate) fn list(self, texts: &[String]) -> Self {
        texts.iter().fold(self.count(texts.len()), |command, text| command.text(text))
    }

    pub(crate) fn map(self, entries: &BTreeMap<String, String>) -> Self {
        entries.iter().fold(self.count(entries.len()), |command, (key, value)| command.text(key).text(value))
    }

    fn flag(mut self, flag: bool) -> Self {
        self.0.push(flag.into());
        self
    }

    fn count(mut self, count: usize) -> Self {
        self.0.extend((count as u32).to_be_bytes());
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_past_the_limit_is_refused_before_it_is_read() {
        let error = Message::read(&mut io::repeat(0xff)).unwrap_err();
        assert!(error.to_string().contains("past the limit"));
    }

    #[test]
    fn a_count_that_the_message_cannot_hold_is_malformed() {
        let listing = [0, 0, 0, 9, 4, 0, 0, 0, 0, 0xff, 0xff, 0xff, 0xff];
        assert!(Message::read(&mut &listing[..]).unwrap_err().to_string().contains("malformed"));
    }

    #[test]
    fn a_message_cut_short_is_the_end_of_the_stream() {
        let skipped = [0, 0, 0, 10, 8, 0, 0, 0, 3, 0, 0, 0, 1, b'x'];
        assert_eq!(
            Message::read(&mut &skipped[..]).unwrap(),
            Message::Skipped { node: 3, reason: "x".into() }
        );
        for cut in 0..skipped.len() {
            assert_eq!(Message::read(&mut &skipped[..cut]).unwrap_err().kind(), io::ErrorKind::UnexpectedEof);
        }
    }
}
