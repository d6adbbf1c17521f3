//! The hexadecimal dump that `CompileCommand=print` gives when there is no disassembler.

use iced_x86::Instruction;

use super::tag::decode;

/// The dump comes in groups of this many bytes, and a comment is about some address within the next group.
const GROUP: u64 = 4;
/// Far more than a real method has. It bounds the memory that a damaged log can take.
const MAX_LINES: usize = 200_000;

#[derive(Debug, Default)]
pub struct Code {
    pub id: u32,
    pub start: u64,
    /// Empty if the JVM found an `hsdis` library, and printed text.
    pub bytes: Vec<u8>,
    /// By address.
    scopes: Vec<Scope>,
    /// Near these addresses are calls that leave for the interpreter and never return.
    traps: Vec<u64>,
    /// Near these are all the calls that have a comment.
    named_calls: Vec<u64>,
    comment_address: u64,
    lines: usize,
    is_in_main_code: bool,
    saw_oop_map: bool,
}

/// The bytecode from which the instructions before an address were compiled.
#[derive(Debug, PartialEq)]
pub struct Scope {
    address: u64,
    pub bytecode: String,
    pub is_safepoint: bool,
    /// The innermost first.
    pub frames: Vec<Frame>,
}

#[derive(Debug, PartialEq)]
pub struct Frame {
    /// `Class.method`
    pub method: String,
    /// `None` at the method's entry.
    pub bci: Option<u32>,
    pub line: Option<u32>,
}

impl Code {
    pub(super) fn new(id: u32) -> Self {
        Self { id, ..Self::default() }
    }

    pub(super) fn add_line(&mut self, line: &str) {
        self.lines += 1;
        match line {
            "[MachCode]" => self.is_in_main_code = true,
            "[Stub Code]" | "[Exception Handler]" | "[/MachCode]" => self.is_in_main_code = false,
            _ if !self.is_in_main_code || self.lines > MAX_LINES => {}
            _ => {
                let line = line.trim_start();
                let numbered = line.strip_prefix("0x").and_then(|line| line.split_once(": "));
                match numbered.and_then(|(address, rest)| Some((u64::from_str_radix(address, 16).ok()?, rest))) {
                    Some((address, rest)) if rest.starts_with(';') => {
                        self.comment_address = address;
                        self.add_comment(rest);
                    }
                    Some((address, rest)) => self.add_bytes(address, rest),
                    None => self.add_comment(line),
                }
            }
        }
    }

    fn add_bytes(&mut self, address: u64, text: &str) {
        if self.bytes.is_empty() {
            self.start = address;
        }
        // Groups start again at a label, and so can overlap.
        let Some(offset) = address.checked_sub(self.start).filter(|&offset| offset <= self.bytes.len() as u64) else {
            return;
        };
        self.bytes.truncate(offset as usize);
        let digits: Vec<_> = text.chars().filter_map(|digit| digit.to_digit(16)).collect();
        self.bytes.extend(digits.chunks_exact(2).map(|pair| (pair[0] << 4 | pair[1]) as u8));
    }

    fn add_comment(&mut self, comment: &str) {
        if let Some(rest) = comment.strip_prefix(";*") {
            self.scopes.push(Scope {
                address: self.comment_address + GROUP,
                bytecode: rest.split(' ').next().unwrap_or_default().into(),
                is_safepoint: std::mem::take(&mut self.saw_oop_map),
                frames: Vec::new(),
            });
        } else if let Some(frame) = comment.strip_prefix("; - ") {
            self.scopes.last_mut().into_iter().for_each(|scope| scope.frames.extend(parse_frame(frame)));
        } else if comment.contains("ImmutableOopMap") {
            self.saw_oop_map = true;
        } else if comment.contains("_call") && !comment.contains("post_call_nop") && !is_routine(comment) {
            self.named_calls.push(self.comment_address);
            self.traps.extend(comment.contains("UncommonTrapBlob").then_some(self.comment_address));
        }
    }

    /// The scope of the instruction that ends at `end`.
    pub fn scope(&self, end: u64) -> Option<&Scope> {
        self.scopes.get(self.scopes.partition_point(|scope| scope.address < end))
    }

    /// The scopes that surely lie on this instruction or at its start, and not after it.
    pub fn scopes_at(&self, instruction: &Instruction) -> &[Scope] {
        let up_to = |address| self.scopes.partition_point(|scope| scope.address <= address);
        &self.scopes[up_to(instruction.ip())..up_to(instruction.next_ip())]
    }

    /// Whether the call that starts at `address` is an uncommon trap.
    pub fn is_trap(&self, address: u64) -> bool {
        is_near(&self.traps, address)
    }

    /// Whether the call that starts at `address` goes to a Java method, or into the JVM.
    pub fn is_named_call(&self, address: u64) -> bool {
        is_near(&self.named_calls, address)
    }
}

fn is_near(comments: &[u64], address: u64) -> bool {
    comments.get(comments.partition_point(|it| it + GROUP <= address)).is_some_and(|&comment| comment <= address)
}

fn is_routine(comment: &str) -> bool {
    ["StubRoutines", "fill", "arraycopy"].iter().any(|word| comment.contains(word))
}

/// `(reexecute) Sample::sum@12 (line 10)`
fn parse_frame(text: &str) -> Option<Frame> {
    let (method, place) = text.trim_start_matches("(reexecute) ").rsplit_once('@')?;
    let line = place.split_once("(line ").and_then(|(_, line)| line.trim_end_matches(')').parse().ok());
    let bci = place.split(' ').next().and_then(|bci| bci.parse().ok());
    Some(Frame { method: decode(method).replacen("::", ".", 1), bci, line })
}
