//! Turns a file's bytes into its content: plain, gzip or zstd, going on after a damaged member.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use flate2::{Decompress, Status};
use zstd::stream::raw::{DParameter, Operation};
use zstd::zstd_safe::{FrameHeaderStatus, get_frame_header};

use super::{MAX_TEXT_BYTES, format};
use crate::{Error, Result};

pub(super) const GZIP_MAGIC: &[u8] = b"\x1f\x8b\x08";
pub(super) const ZSTD_MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";

/// Starts the skippable frame in which a `.warc.zst` file keeps its dictionary. A length of four bytes follows.
const DICTIONARY_MAGIC: &[u8] = b"\x5d\x2a\x4d\x18";

/// The window of `zstd --long=31`, which is the most that zstd writes.
const MAX_WINDOW_LOG: u32 = if usize::BITS == 64 { 31 } else { 30 };

/// How many times over a file may be read in search of members that a damaged one ran into.
const REREADS: u64 = 4;

/// The bytes of a file as it lies on disk.
pub(super) trait Source: Read + Seek + Send {}

impl<T: Read + Seek + Send> Source for T {}

/// A place where content is missing.
#[derive(Debug)]
pub(super) struct Gap {
    cause: String,
    /// Content from this offset up to the gap may be garbled.
    pub sound_until: u64,
    /// Whether memory was lacking, so that the same file may have no gap another time.
    pub out_of_memory: bool,
}

impl Gap {
    /// The cause of losing a record that starts at `offset` and runs into this gap.
    pub fn describe(&self, offset: u64) -> String {
        if self.sound_until >= offset {
            return self.cause.clone();
        }
        format!("{}, and what was read from offset {} on may be garbled", self.cause, self.sound_until)
    }
}

/// Whether a member can start with these [`START_BYTES`].
type StartsMember = fn(&[u8]) -> bool;

const START_BYTES: usize = 10;

enum Codec {
    Gzip(Decompress),
    Zstd(zstd::stream::raw::Decoder<'static>),
}

/// What one call of a decompressor did.
struct Step {
    read: usize,
    written: usize,
    /// Whether the member ended, or why it cannot be read.
    ended: Result<bool, String>,
}

impl Codec {
    fn gzip() -> Self {
        Self::Gzip(Decompress::new_gzip(15))
    }

    /// `dictionary` may be empty, or itself compressed.
    fn zstd(mut dictionary: Vec<u8>) -> io::Result<Self> {
        if dictionary.starts_with(ZSTD_MAGIC) {
            let packed = std::mem::take(&mut dictionary);
            zstd::Decoder::with_buffer(&packed[..])?
                .take(MAX_TEXT_BYTES as u64)
                .read_to_end(&mut dictionary)?;
        }
        let mut decoder = zstd::stream::raw::Decoder::with_dictionary(&dictionary)?;
        decoder.set_parameter(DParameter::WindowLogMax(MAX_WINDOW_LOG))?;
        Ok(Self::Zstd(decoder))
    }

    /// The first bytes decide. The name does only where they are damaged past recognition.
    fn detect(start: &[u8], path: &Path) -> io::Result<Option<Self>> {
        let skippable_frame = matches!(start, [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..]);
        let extension = match path.extension().and_then(|extension| extension.to_str()) {
            _ if start.starts_with(GZIP_MAGIC) => "gz",
            _ if start.starts_with(ZSTD_MAGIC) || skippable_frame => "zst",
            Some(extension) if format::is_unknown_binary(start) => extension,
            _ => "",
        };
        Ok(match extension {
            "gz" => Some(Self::gzip()),
            "zst" => Some(Self::zstd(Vec::new())?),
            _ => None,
        })
    }

    fn name_and_start(&self) -> (&'static str, StartsMember) {
        match self {
            // The three magic bytes alone turn up by chance in any large file, so the flags and the system count too.
            Self::Gzip(_) => ("gzip member", |bytes| {
                matches!(bytes, [0x1f, 0x8b, 8, 0..32, _, _, _, _, 0 | 2 | 4, 0..32 | 255])
            }),
            Self::Zstd(_) => ("zstd frame", |bytes| bytes.starts_with(ZSTD_MAGIC)),
        }
    }

    fn restart(&mut self) -> io::Result<()> {
        match self {
            Self::Gzip(_) => *self = Self::gzip(),
            Self::Zstd(decoder) => decoder.reinit()?,
        }
        Ok(())
    }

    fn step(&mut self, input: &[u8], output: &mut [u8]) -> Step {
        match self {
            Self::Gzip(inflater) => {
                let (read, written) = (inflater.total_in(), inflater.total_out());
                let status = inflater.decompress(input, output, flate2::FlushDecompress::None);
                Step {
                    read: (inflater.total_in() - read) as usize,
                    written: (inflater.total_out() - written) as usize,
                    ended: status
                        .map(|status| status == Status::StreamEnd)
                        .map_err(|error| error.message().unwrap_or("invalid data").to_owned()),
                }
            }
            Self::Zstd(decoder) => match decoder.run_on_buffers(input, output) {
                Ok(status) => Step {
                    read: status.bytes_read,
                    written: status.bytes_written,
                    ended: Ok(status.remaining == 0),
                },
                Err(error) => Step { read: 0, written: 0, ended: Err(error.to_string()) },
            },
        }
    }
}

/// A place in the file and the matching place in its content.
#[derive(Clone, Copy, Default)]
struct Place {
    packed: u64,
    content: u64,
}

pub(super) struct Unpacker {
    file: BufReader<Box<dyn Source>>,
    codec: Option<Codec>,
    now: Place,
    /// Where the current member began.
    member: Place,
    furthest: u64,
    reread: u64,
    /// The content offset of the last gap: failures with no content between them are one gap.
    last_gap: Option<u64>,
    finished: bool,
}

impl Unpacker {
    pub fn new(source: Box<dyn Source>, path: &Path) -> io::Result<Self> {
        let mut file = BufReader::with_capacity(128 << 10, source);
        let codec = Codec::detect(file.fill_buf()?, path)?;
        let start = Place::default();
        Ok(Self {
            file,
            codec,
            now: start,
            member: start,
            furthest: 0,
            reread: 0,
            last_gap: None,
            finished: false,
        })
    }

    pub fn is_compressed(&self) -> bool {
        self.codec.is_some()
    }

    /// Fails if the first zstd frame of the file at `path` needs more than `memory` bytes, or than the system
    /// grants. It must be called before anything is read. Other files need no memory to speak of.
    pub fn check_window(&self, memory: u64, path: &Path) -> Result<()> {
        let window = match get_frame_header(self.file.buffer()) {
            Ok(FrameHeaderStatus::Complete(frame)) if frame.windowSize <= 1 << MAX_WINDOW_LOG => {
                frame.windowSize.min(frame.frameContentSize)
            }
            _ => 0,
        };
        if window <= memory && can_allocate(window) {
            return Ok(());
        }
        Err(Error::Failed(format!(
            "{} needs {} MiB of memory for its zstd window, which is more than this process may use. Allow it \
             more, or on another machine unpack the file with `zstd -d --long=31`",
            path.display(),
            window >> 20
        )))
    }

    /// How much of the file has been read. It never falls.
    pub fn bytes_read(&self) -> u64 {
        self.furthest.max(self.now.packed)
    }

    /// Writes the next content to `output`, which is not empty, and says how much, and whether a gap follows
    /// it. Neither content nor a gap means the end.
    pub fn read(&mut self, output: &mut [u8]) -> (usize, Option<Gap>) {
        let start = self.now.content;
        let mut gap = None;
        while !self.finished && gap.is_none() && self.now.content == start {
            gap = self.step(output).unwrap_or_else(|error| {
                self.finished = true;
                let cause = format!("the file cannot be read past byte {}: {error}", self.now.packed);
                Some(Gap { cause, sound_until: self.now.content, out_of_memory: false })
            });
        }
        ((self.now.content - start) as usize, gap)
    }

    fn step(&mut self, output: &mut [u8]) -> io::Result<Option<Gap>> {
        if matches!(self.codec, Some(Codec::Zstd(_)))
            && self.now.packed == self.member.packed
            && let Some(dictionary) = self.peek_dictionary()?
        {
            // The decoder passes over the frame itself, as over any skippable one.
            match Codec::zstd(dictionary) {
                Ok(codec) => self.codec = Some(codec),
                Err(error) => return self.recover(Some(format!("its dictionary: {error}"))),
            }
        }
        let Some(codec) = &mut self.codec else {
            let count = self.file.read(output)? as u64;
            self.now = Place { packed: self.now.packed + count, content: self.now.content + count };
            self.finished = count == 0;
            return Ok(None);
        };
        let input = self.file.fill_buf()?;
        if input.is_empty() && self.now.packed == self.member.packed {
            self.finished = true;
            return Ok(None);
        }
        let step = codec.step(input, output);
        self.file.consume(step.read);
        self.now.packed += step.read as u64;
        self.now.content += step.written as u64;
        match step.ended {
            Ok(true) => {
                codec.restart()?;
                self.member = self.now;
                Ok(None)
            }
            Ok(false) if step.read + step.written > 0 => Ok(None),
            Ok(false) => self.recover(None),
            Err(fault) => self.recover(Some(fault)),
        }
    }

    /// The dictionary in the frame that starts here, if it is such a frame. Files that were joined have several.
    fn peek_dictionary(&mut self) -> io::Result<Option<Vec<u8>>> {
        if self.file.fill_buf()?.first() != DICTIONARY_MAGIC.first() {
            return Ok(None);
        }
        let (mut header, mut dictionary) = (Vec::new(), Vec::new());
        self.file.by_ref().take(8).read_to_end(&mut header)?;
        if let Some(Ok(length)) = header.strip_prefix(DICTIONARY_MAGIC).map(<[u8; 4]>::try_from) {
            let length = u64::from(u32::from_le_bytes(length)).min(MAX_TEXT_BYTES as u64);
            self.file.by_ref().take(length).read_to_end(&mut dictionary)?;
        }
        self.go_to(self.now.packed)?;
        Ok((!dictionary.is_empty()).then_some(dictionary))
    }

    /// Moves on from a member that has a `fault`, or else lacks its end, to the next one.
    fn recover(&mut self, fault: Option<String>) -> io::Result<Option<Gap>> {
        let Some(codec) = &mut self.codec else { return Ok(None) };
        codec.restart()?;
        let (name, starts_member) = codec.name_and_start();
        let failed = self.member;

        // A decompressor can run far into the following members before it notices, so look again from the start.
        self.furthest = self.bytes_read();
        self.reread += self.now.packed - failed.packed;
        let affordable = self.reread <= REREADS * self.furthest;
        self.now.packed = (failed.packed + 1).max(if affordable { 0 } else { self.now.packed });
        self.finished = !self.seek_to(starts_member)?;
        self.member = self.now;

        if self.last_gap.replace(self.now.content) == Some(self.now.content) {
            return Ok(None);
        }
        let only_cut = fault.is_none() && self.finished;
        let out_of_memory = fault.as_ref().is_some_and(|fault| fault.contains("not enough memory"));
        let fault = match fault {
            None => "is cut short".to_owned(),
            Some(_) if out_of_memory => "needs more memory than this process may use".to_owned(),
            Some(fault) if fault == "Dictionary mismatch" => {
                "needs a dictionary that the file lacks; unpack it with zstd -d -D DICTIONARY".to_owned()
            }
            Some(fault) => format!("is damaged ({fault})"),
        };
        Ok(Some(Gap {
            cause: format!("the {name} at byte {} of the file {fault}", failed.packed),
            sound_until: if only_cut { self.now.content } else { failed.content },
            out_of_memory,
        }))
    }

    /// Advances to the next member, if there is one.
    fn seek_to(&mut self, starts_member: StartsMember) -> io::Result<bool> {
        let mut block = Vec::new();
        loop {
            self.go_to(self.now.packed)?;
            block.clear();
            self.file.by_ref().take(1024).read_to_end(&mut block)?;
            if let Some(at) = block.windows(START_BYTES).position(starts_member) {
                self.now.packed += at as u64;
                self.go_to(self.now.packed)?;
                return Ok(true);
            }
            if block.len() < START_BYTES {
                self.now.packed = self.file.seek(SeekFrom::End(0))?;
                return Ok(false);
            }
            self.now.packed += (block.len() + 1 - START_BYTES) as u64;
        }
    }

    /// Seeks without dropping the buffer.
    fn go_to(&mut self, position: u64) -> io::Result<()> {
        let here = self.file.stream_position()?;
        self.file.seek_relative(position as i64 - here as i64)
    }
}

/// Whether the system grants so many bytes of memory now. They are not touched, so asking costs nothing.
fn can_allocate(bytes: u64) -> bool {
    let mut probe = Vec::<u8>::new();
    let granted = usize::try_from(bytes).is_ok_and(|bytes| probe.try_reserve_exact(bytes).is_ok());
    // The optimiser may take an allocation that is never used to have succeeded.
    std::hint::black_box(&probe);
    granted
}
