//! Kotlin numbers the lines of inlined functions past the end of the file, and says in a JSR 45 map what they mean.

/// The stratum that leads from those numbers to the lines of the calls.
const CALLS: &str = "*S KotlinDebug";

/// The line in the class's own source file, given its `SourceDebugExtension`.
pub fn own_line(source_map: &str, line: u32) -> u32 {
    let section = source_map.lines().skip_while(|&row| row != CALLS).skip_while(|&row| row != "*L").skip(1);
    section.take_while(|row| !row.starts_with('*')).find_map(|row| call_line(row, line)).unwrap_or(line)
}

/// A row is `call[#file][,count]:first[,step]`.
fn call_line(row: &str, line: u32) -> Option<u32> {
    let with_factor = |text: &str| {
        let (start, factor) = text.split_once(',').unwrap_or((text, "1"));
        Some((start.split('#').next()?.parse::<u32>().ok()?, factor.parse::<u32>().ok()?))
    };
    let (input, output) = row.split_once(':')?;
    let ((call, count), (first, step)) = (with_factor(input)?, with_factor(output)?);
    (line.checked_sub(first)? < count.saturating_mul(step)).then_some(call)
}

#[cfg(test)]
mod tests {
    use super::own_line;

    #[test]
    fn an_inlined_line_becomes_that_of_the_call() {
        let map = "SMAP\nA.kt\nKotlin\n*S Kotlin\n*F\n+ 1 A.kt\nAKt\n+ 2 B.kt\nBKt\n*L\n1#1,9:1\n700#2,3:10\n800#2:13\n\
                   *S KotlinDebug\n*F\n+ 1 A.kt\nAKt\n*L\n4#1:10,3\n7#1:13\n*E\n";
        assert_eq!([9, 10, 12, 13, 14].map(|line| own_line(map, line)), [9, 4, 4, 7, 14]);
        assert_eq!(own_line("", 10), 10);
    }
}
