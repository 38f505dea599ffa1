//! Imports in the order that isort and Ruff expect.

use syntax::file::File;
use syntax::ir::*;

use super::Wanted;
use crate::fixes::Edit;

const STANDARD_MODULES: &str = "\
    abc aifc argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb binascii \
    bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop \
    collections colorsys compileall concurrent configparser contextlib contextvars copy copyreg \
    crypt csv ctypes curses dataclasses datetime dbm decimal difflib dis distutils doctest email \
    encodings ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib \
    functools gc getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http \
    imaplib imghdr imp importlib inspect io ipaddress itertools json keyword lib2to3 linecache \
    locale logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder msilib msvcrt \
    multiprocessing netrc nis nntplib nt ntpath numbers opcode operator optparse os ossaudiodev \
    pathlib pdb pickle pickletools pipes pkgutil platform plistlib poplib posix posixpath pprint \
    profile pstats pty pwd py_compile pyclbr pydoc pyexpat queue quopri random re readline \
    reprlib resource rlcompleter runpy sched secrets select selectors shelve shlex shutil signal \
    site smtpd smtplib sndhdr socket socketserver spwd sqlite3 ssl stat statistics string \
    stringprep struct subprocess sunau symtable sys sysconfig syslog tabnanny tarfile telnetlib \
    tempfile termios textwrap threading time timeit tkinter token tokenize tomllib trace \
    traceback tracemalloc tty turtle types typing unicodedata unittest urllib uu uuid venv \
    warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile \
    zipimport zlib zoneinfo";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Future,
    Standard,
    Other,
    Relative,
}

/// The section, whether it starts with `from`, and the module in lower case.
type Order = (Section, bool, String);

struct Statement<'f> {
    span: Span,
    order: Order,
    import: &'f Import,
    bindings: &'f [Node],
}

fn order(module: &str, has_member: bool) -> Order {
    let section = match module.split('.').next().unwrap_or_default() {
        "__future__" => Section::Future,
        "" => Section::Relative,
        top if STANDARD_MODULES.split(' ').any(|it| it == top) => Section::Standard,
        _ => Section::Other,
    };
    (section, has_member, module.to_lowercase())
}

pub fn add(file: &File, wanted: Wanted<'_>) -> Vec<Edit> {
    let (source, body) = (&file.source, &file.module.functions[TOP_LEVEL].body);
    let body = &body[body.iter().take_while(|it| it.as_text().is_some()).count()..];
    let statements: Vec<_> = body.iter().map_while(|it| Statement::of(file, it)).collect();
    if let Some(edit) = statements.iter().find_map(|it| it.extended(file, wanted)) {
        return vec![edit];
    }
    let line = match wanted.member {
        None => format!("import {}\n", wanted.module),
        Some(member) if member == wanted.name => {
            format!("from {} import {member}\n", wanted.module)
        }
        Some(member) => format!("from {} import {member} as {}\n", wanted.module, wanted.name),
    };
    let own = order(wanted.module, wanted.member.is_some());
    let below = |it: &Statement<'_>| source.line_end(it.span.end) + 1;
    let above = |it: &Statement<'_>| source.line_start(it.span.start);
    // The project's own modules, which cannot be told from a library's, follow a blank line.
    let mut runs =
        statements.chunk_by(|a, b| source.start_of_comments_above(b.span.start) == below(a));
    let edit = match runs.find(|run| run.iter().any(|it| it.order.0 == own.0)) {
        Some(run) => {
            Edit::insert(run.iter().rfind(|it| it.order < own).map_or(above(&run[0]), below), line)
        }
        None => match (statements.iter().rfind(|it| it.order < own), statements.first()) {
            (Some(earlier), _) => Edit::insert(below(earlier), format!("\n{line}")),
            (None, Some(first)) => Edit::insert(above(first), format!("{line}\n")),
            (None, None) => first_import(file, body.first(), &line),
        },
    };
    vec![edit]
}

/// Above the first statement and its comments, unless those head the file.
fn first_import(file: &File, statement: Option<&Node>, line: &str) -> Edit {
    let (source, start) = (&file.source, statement.map_or(0, |it| it.span.start));
    let at = Some(source.start_of_comments_above(start)).filter(|it| *it > 0);
    let is_definition = statement.is_some_and(|it| {
        matches!(&it.kind, NodeKind::Assign(own) if matches!(own.value.kind, NodeKind::Function(_) | NodeKind::Class(_)))
    });
    let gap = if is_definition { "\n\n" } else { "\n" };
    Edit::insert(at.unwrap_or(source.line_start(start)), format!("{line}{gap}"))
}

impl<'f> Statement<'f> {
    fn of(file: &'f File, node: &'f Node) -> Option<Self> {
        let NodeKind::Block(bindings) = &node.kind else { return None };
        let NodeKind::Assign(first) = &bindings.first()?.kind else { return None };
        let NodeKind::Import(id) = first.value.kind else { return None };
        let import = &file.module.imports[id];
        let order = order(&import.specifier, import.member.is_some());
        Some(Self { span: node.span, order, import, bindings })
    }

    /// Lists the member among those that the statement already takes from its module.
    fn extended(&self, file: &File, wanted: Wanted<'_>) -> Option<Edit> {
        let (source, member) = (&file.source, wanted.member.filter(|it| *it == wanted.name)?);
        let names: Vec<_> =
            self.bindings.iter().map(|it| (it.span, source.code(it.span))).collect();
        let is_plain = |name: &str| name != EVERYTHING && !name.contains(' ');
        if self.import.specifier != wanted.module
            || self.import.member.is_none()
            || !names.iter().all(|it| is_plain(it.1))
        {
            return None;
        }
        // Constants come first, then classes, then functions.
        let key = |name: &str| {
            (
                name.starts_with(char::is_lowercase),
                name.contains(char::is_lowercase),
                name.to_lowercase(),
            )
        };
        let (first, last) = (names.first()?.0, names.last()?.0);
        let comma = match source.starts_line(first.start) {
            true => format!(",\n{}", source.indentation(first.start)),
            false => ", ".to_owned(),
        };
        Some(match names.iter().find(|it| key(it.1) > key(member)) {
            Some((later, _)) => Edit::insert(later.start, format!("{member}{comma}")),
            None => Edit::insert(last.end, format!("{comma}{member}")),
        })
    }
}
