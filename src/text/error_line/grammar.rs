//! How errors are written: the patterns and the words that recall knows.
//!
//! The manifest carries [`GRAMMAR`] to the browser, so it exists once. Its patterns therefore keep to
//! the syntax that Rust and JavaScript share, and `\b`, `\d` and `\w` mean ASCII, as they do there.

use regex::Regex;
use serde::Serialize;

use super::kind::{self, LineKind};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Grammar {
    /// Applied to a line in this order. They blank its details, put `¶` where an error's message
    /// starts, and put `⟦…⟧` around an exception's type or an error's code.
    pub rewrites: &'static [(SharedPattern, &'static str)],
    /// In a rewritten line: a type or code, a label, a name with any quotation marks around it, or
    /// the punctuation between two clauses.
    pub token: SharedPattern,
    /// A name that is a count, an address or an ID.
    pub detail: SharedPattern,
    /// A name that has a digit, and yet is the same each time.
    pub lasting: SharedPattern,
    /// What a logger puts before a line, and the shapes that give the rest its kind.
    prefix: SharedPattern,
    shapes: &'static [(LineKind, SharedPattern)],
    /// A line that starts the next link in a chain of errors.
    pub cause: SharedPattern,
    /// A line in a numbered list of causes.
    pub numbered: SharedPattern,
    /// Words that any error may have.
    pub filler: &'static str,
    /// Words of the system's own errors, which unrelated failures end in.
    pub stock: &'static str,
}

/// A regular expression that Rust and the browser both compile.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SharedPattern {
    source: &'static str,
    ignores_case: bool,
}

impl SharedPattern {
    pub fn compile(&self) -> Regex {
        let flags = if self.ignores_case { "(?i)" } else { "" };
        let source =
            self.source.replace(r"\b", r"(?-u:\b)").replace(r"\d", "[0-9]").replace(r"\w", "[[:word:]]");
        Regex::new(&format!("{flags}{source}")).expect("the pattern is valid")
    }
}

pub(super) const fn exact(source: &'static str) -> SharedPattern {
    SharedPattern { source, ignores_case: false }
}

pub(super) const fn any_case(source: &'static str) -> SharedPattern {
    SharedPattern { source, ignores_case: true }
}

pub const GRAMMAR: Grammar = Grammar {
    rewrites: REWRITES,
    token: exact(concat!(
        r"⟦[^⟧]*⟧|¶",
        r#"|['"`‘]?[\p{L}\p{N}\p{M}_]+(?:(?:[.'’-]|::)[\p{L}\p{N}\p{M}_]+)*['"`’]?"#,
        r"|[:.](?: |$)| - |[;()\[\]{}<>|：。]",
    )),
    detail: any_case(r"\d|\b[a-f]{8,}\b"),
    lasting: any_case(
        r#"^['"`‘][a-z_]+\d[a-z_]*['"`’]$|^['"`‘]?(?:[uif]|u?int|b?float|fp|bf|utf-?|base)(?:8|16|32|64|128)['"`’]?$"#,
    ),
    prefix: kind::PREFIX,
    shapes: kind::SHAPES,
    cause: any_case(r"\bcaused by:"),
    numbered: exact(r"^ +\d+: "),
    filler: "about after again all also and any argument as assert at bash be been before but by call called can \
        can't cannot caught code command could couldn't did do does due during err errno error exception \
        exit exited expected fail failed failure fatal for found from got if in info into it its last line \
        more most no none not null occurred of on one only or os other out please recent returned run see \
        sh signal some status than that then there this to traceback try unable uncaught unexpected unhandled \
        unknown use value warn warning when which while will with you your zsh",
    stock: "access aborted broken cat closed connect connection core denied directory dumped exist file \
        invalid ls open operation peer permission permitted pipe read refused request reset such timed \
        timeout write eacces econnrefused econnreset enoent eperm epipe etimedout",
};

const REWRITES: &[(SharedPattern, &str)] = &[
    // Our own marks, control characters, odd spaces, and what the redactor left.
    (exact(r"[¶⟦⟧\p{Cc}\p{Z}]"), " "),
    (exact(r"‹redacted:[^›]*›"), "0"),
    (any_case(r#"\b[a-z][a-z\d+.-]*://[^ "'<>)\]]*"#), " "),
    // The character at which a parser stopped depends on its input.
    (exact(r"\b(byte|character) '[^']'"), "$1"),
    // What a syslog, a container's runner or a clock puts before each line. Then any other date or time.
    (exact(r"^[A-Z][a-z]{2} +\d+ \d\d:\d\d:\d\d [\w.-]+ [\w./-]+(?:\[\d+\])?:(?: |$)"), ""),
    (exact(r"^[\w.-]+ +\|(?: |$)"), ""),
    (exact(r"^ *\[?\d[\dT/-]*(?: \d+)?:[\d:.,Z+-]+\]? "), ""),
    (
        exact(concat!(
            r"\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?(?:\d+ )?",
            r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]* +\d+\b",
        )),
        " ",
    ),
    (exact(r"\d+:\d\d(?::\d\d)?[.,\d]* ?(?:[AP]M|UTC|GMT|[A-Z]{1,2}[SD]T)\b"), "0"),
    // Codes: `error[E0308]:` and `ORA-00942:` are labels too, and `status 404` is not.
    (exact(r"(?:^ *|\b(?:error|Error|ERROR):? ?\[?)([A-Z]{1,5}-?\d{3,5})\]?:"), " ¶ ⟦$1⟧ "),
    (exact(r"(\w(?:Error|Exception): )([A-Z]{1,5}-?\d{3,5}):"), "$1 ⟦$2⟧ "),
    (any_case(r"\b(errno|code|status|signal)(?:[ =]|: )(-?\d{1,5})\b"), "$1 ⟦$2⟧"),
    (exact(r"\bHTTP(?:/[\d.]+)? (\d{3})\b"), "HTTP ⟦$1⟧"),
    (any_case(r"\b(error) (\d{1,5})(: | \(|\)|$)"), "$1 ⟦$2⟧$3"),
    // The name of a Go test that fails is enough to know the failure by.
    (exact(r"--- FAIL: (\w+)(?:/([\w-]+))?"), " ¶ ⟦GoTest⟧ $1 $2 "),
    // A scoped package and a shared library are names. Whatever else has a slash is a path.
    (exact(r"\b(lib[A-Za-z_]+)\.so[.\d]*"), "$1"),
    (exact(r#"(['"])@([\w-]+)/([\w-]+)"#), "$1$2.$3"),
    (exact(r#"['"`‘](?:[A-Za-z]:\\|[~.]*/)[^'"`’]*['"`’]"#), " "),
    (
        exact(concat!(
            r#"(?:\b[A-Za-z]:)?[^ "'`:,;=()<>\[\]{}|\u3000-\u9fff]*"#,
            r#"[/\\][^ "'`:,;()<>\[\]{}|\u3000-\u9fff]*"#,
        )),
        " ",
    ),
    (exact(r"'?[\w.+-]+'?@'?(?:[A-Za-z%]|\d+\.\d+\.\d+\.)[\w.-]*'?"), " "),
    // Types, without their packages. One that a message follows is a label.
    (
        exact(r"\b(?:\w+(?:\.|::))*([A-Z]\w*(?:Error|Exception))\]?(?: \[\w+\])?(?::(?: |$)|\) |$)"),
        " ¶ ⟦$1⟧ ",
    ),
    (exact(r"^ *(?:Caused by: |E +)?(?:\w+(?:\.|::))+([A-Z]\w+): "), " ¶ ⟦$1⟧ "),
    (exact(r"(^|[^⟦\w])(?:\w+(?:\.|::))*([A-Z]\w*(?:Error|Exception))\b"), "$1 ⟦$2⟧ "),
    // Other labels, then the tags that a logger puts after one.
    (any_case(r#"\b(?:error|fatal|panic|exception|critical|caused by|err)"?[:!\]](?: |"|$)"#), " ¶ "),
    (any_case(r#"\blevel"?[=:] ?"?(?:error|fatal)\b|^.*\bpanicked at\b|(?:^ *|: )(?:npm )?error "#), " ¶ "),
    (exact(r"\b(?:ERROR|FATAL|CRITICAL|SEVERE|PANIC|FAILED|FAIL)\b|^E  "), " ¶ "),
    (exact(r"¶[ :\d-]*(?:\[[^\]⟦]*\] *)*(?:\w+(?:\.\w+)+ *[:-] )?"), "¶ "),
    // Hosts, users and IDs, known by the word before or after them.
    (
        any_case(concat!(
            r#"\b(host|hostname|host name|server|server at|node|pod|container|user|role|\w*_id|id)"#,
            r#"(?:"?[:=]? ?['"][^'" ]*['"]|=[\w.-]+)"#,
        )),
        "$1 ",
    ),
    (exact(r"\b([Hh]ost:|[Hh]ostname:?|[Hh]ost header:|tcp: lookup|ENOTFOUND|EAI_AGAIN) [\w.-]+"), "$1 "),
    (exact(r"[\w.-]+ port \d+|[\w.-]+:\d+\b|\blocalhost\b|\b(?:[\da-fA-F]{1,4}::?){3,}[\da-fA-F]*"), " "),
    // Hosts and files, known by their endings.
    (
        exact(concat!(
            r"[\w.-]*\w\.(?:com|org|net|io|dev|app|ai|co|edu|gov|cloud|corp|internal|lan|local|svc|example",
            r"|test|de|fr|uk|c|cc|cfg|conf|cpp|cs|css|csv|db|gif|go|gz|h|hpp|html|ini|java|jpg|js|json|jsonl",
            r"|jsx|kt|lock|log|md|mjs|o|pdf|php|pid|png|py|rb|rs|sh|sock|sql|svg|swift|tmp|toml|ts|tsx|txt",
            r"|vue|xml|yaml|yml|zip)($|[^\w.]|\.(?: |$))",
        )),
        " $1",
    ),
    // A quantity with its unit, and a field that holds a number. Any other field is a clause.
    (any_case(r"\d (?:[nµm]?s|secs?|(?:milli)?seconds?|min|minutes?|hours?|bytes?|[kmgt]i?b)\b"), "0"),
    (exact(r#" [\w.]+="?[\w.-]*\d[\w.-]*"#), " "),
    (exact(r" ([\w.]+)="), " | $1 "),
    // Words that change with a count, and the brackets of a call, which end no clause.
    (any_case(r" (?:an?|the|is|are|was|were|has|have) |\(\)|\(s\)"), " "),
    // Chinese and Japanese have no spaces, so each character is a word.
    (exact(r"([\u3041-\u30ff\u3400-\u9fff])"), " $1 "),
];
