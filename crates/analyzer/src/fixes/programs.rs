//! Whether a program takes an argument as mere data. If not, a list of arguments mends nothing.

/// Part of a shell, or programs that run their arguments.
const RUN_ARGUMENTS: &str = "alias at awk bash busybox case chroot cmd command copy dash del dir doas \
    env eval exec exit export fish flock for gawk if ksh nice nohup parallel powershell pwsh read sed set \
    setsid sh source ssh start stdbuf strace su time timeout trap type ulimit umask unset wait watch while \
    xargs zsh";
const INTERPRETERS: [&str; 7] = ["deno", "java", "node", "perl", "php", "python", "ruby"];
/// An option or an operand can make these run a command, or read a file, of its choice.
const RUN_OPTIONS: &str = "cargo dig docker find gcc git go hg kubectl make man mysql npm npx pip pip3 psql \
    rsync scp sendmail sort sqlite3 svn tar tcpdump vim wget yarn zip";

/// So can an option of these, whose operands `--` leaves as they are. With the letters of their
/// options that take no value.
const END_OPTIONS: [(&str, &str); 4] = [
    ("egrep fgrep grep zgrep", "EFGHILPRTUZabchilnoqrsvwxz0123456789"),
    ("rg", "FHILNPSUabchilnopqsuvwxz"),
    ("curl", "#0123456GIJLMNORSVZafgijklnpqsv"),
    ("nmap", "012345AFNOPSTUVXCdnrsv"),
];

const NEED_OPERANDS: &str = "curl host mkdir ping ping6 stat touch tracepath traceroute whois";

/// `earlier` are the words before the value's own, and `lead` is its word's text before it.
pub fn takes_as_data(earlier: &[&str], lead: &str) -> bool {
    let words = earlier.strip_prefix(&["sudo"]).unwrap_or(earlier);
    let Some((program, arguments)) = words.split_first() else { return false };
    let runs_text = words.iter().any(|it| is_interpreter(it) || runs_arguments(it))
        && words.iter().any(|it| matches!(*it, "-c" | "-e" | "-r" | "-p" | "-E"));
    let is_data = if is_interpreter(program) {
        arguments.iter().any(|it| !it.starts_with('-'))
    } else if RUN_OPTIONS.split_whitespace().any(|it| it == file_name(program)) {
        let is_path = lead.contains('/') && !lead.starts_with('-');
        arguments.contains(&"--") || is_path || lead.starts_with("--") && is_filter(lead)
    } else {
        !lead.is_empty() || is_operand(words) == Some(false)
    };
    is_data && !runs_text && !program.starts_with('-') && !runs_arguments(program)
}

/// Whether the word after `earlier` is an operand that needs a `--` before it. `None` if that depends
/// on an option that is not known.
pub fn is_operand(earlier: &[&str]) -> Option<bool> {
    let words = earlier.strip_prefix(&["sudo"]).unwrap_or(earlier);
    let (program, last) = (file_name(words.first()?), words.last()?);
    let known = END_OPTIONS.iter().find(|it| it.0.split(' ').any(|it| it == program));
    let Some((_, switches)) = known.filter(|_| !words.contains(&"--")) else { return Some(false) };
    match last.strip_prefix('-') {
        Some(long) if long.starts_with('-') => long.contains('=').then_some(true),
        Some(letters) => match letters.trim_start_matches(|it| switches.contains(it)).as_bytes() {
            [] => Some(true),
            [_] => Some(false),
            [_, value @ ..] => value[0].is_ascii_digit().then_some(true),
        },
        None => Some(true),
    }
}

/// Whether the line fails both without the word `hole`, and with an empty one.
pub fn needs_its_operand(line: &str, hole: char) -> bool {
    let command = line.split(['|', ';', '&']).find(|it| it.contains(hole)).unwrap_or_default();
    let mut words = command.split_whitespace();
    let program = file_name(words.next().unwrap_or_default());
    let operands = words.filter(|it| !it.starts_with('-') && it.parse::<u32>().is_err());
    NEED_OPERANDS.split_whitespace().any(|it| it == program)
        && operands.count() == 1
        && line.matches(hole).count() == 1
        && command.trim_end().ends_with(hole)
}

pub fn runs_arguments(program: &str) -> bool {
    program == "." || RUN_ARGUMENTS.split_whitespace().any(|it| it == file_name(program))
}

pub fn runs_input(program: &str) -> bool {
    let name = file_name(program);
    is_interpreter(name)
        || name.ends_with("sh")
        || ["at", "mysql", "psql", "sqlite3", "sudo", "xargs"].contains(&name)
}

fn is_interpreter(program: &str) -> bool {
    INTERPRETERS
        .contains(&file_name(program).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}

/// Options such as `--author=`, whose value selects or describes.
fn is_filter(option: &str) -> bool {
    ["author=", "grep=", "message=", "name=", "since=", "until="]
        .iter()
        .any(|it| option.ends_with(it))
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
