//! What the lexer needs to know about each language.

pub struct Language {
    /// Fence labels and file extensions.
    pub names: &'static str,
    pub keywords: &'static str,
    pub line_comments: &'static [&'static str],
    pub block_comment: Option<(&'static str, &'static str)>,
    /// Longest first. Those in `long_quotes` may span lines.
    pub quotes: &'static [&'static str],
    pub long_quotes: &'static [&'static str],
    pub flavour: Flavour,
}

/// What a word that is not a keyword may be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flavour {
    /// A call before `(`, and a type when capitalised.
    Program,
    /// As `Program`, but `'a` is a lifetime and `name!` a macro.
    Rust,
    /// Words may hold `-`, and `$name` is a variable.
    Shell,
    /// A key before `:` or `=`.
    Data,
    /// Keywords in any letter case.
    Sql,
    /// A tag after `<`. Quotes count only inside a tag.
    Markup,
}

const C_LIKE: Language = Language {
    names: "",
    keywords: "",
    line_comments: &["//"],
    block_comment: Some(("/*", "*/")),
    quotes: &["\"", "'"],
    long_quotes: &[],
    flavour: Flavour::Program,
};

const SCRIPT: Language = Language { line_comments: &["#"], block_comment: None, ..C_LIKE };

pub const LANGUAGES: &[Language] = &[
    Language {
        names: "python py python3 pyi starlark bzl",
        keywords: "False None True and as assert async await break case class continue def del elif else except finally for from \
                   global if import in is lambda match nonlocal not or pass raise return self try while with yield",
        long_quotes: &["\"\"\"", "'''"],
        ..SCRIPT
    },
    Language {
        names: "rust rs",
        keywords: "as async await break const continue crate dyn else enum extern false fn for if impl in let loop match mod move \
                   mut pub ref return self static struct super trait true type unsafe use where while",
        quotes: &["'"],
        long_quotes: &["\""],
        flavour: Flavour::Rust,
        ..C_LIKE
    },
    Language {
        names: "c h cpp c++ cc cxx hpp cuda cu cuh objc glsl proto protobuf",
        keywords: "NULL auto bool break case catch char class const constexpr continue default define delete do double else endif \
                   enum extern false float for goto if ifdef ifndef include inline int long message namespace new noexcept nullptr \
                   operator override pragma private protected public return short signed size_t sizeof static struct switch \
                   template this throw true try typedef typename union unsigned using virtual void volatile while",
        ..C_LIKE
    },
    Language {
        names: "go golang",
        keywords: "break case chan const continue default defer else fallthrough false for func go goto if import interface map \
                   nil package range return select struct switch true type var",
        long_quotes: &["`"],
        ..C_LIKE
    },
    Language {
        names: "javascript js mjs cjs jsx typescript ts tsx",
        keywords: "as async await break case catch class const continue declare default delete do else enum export extends false \
                   finally for from function if implements import in instanceof interface let new null of private public readonly \
                   return static super switch this throw true try type typeof undefined var void while yield",
        long_quotes: &["`"],
        ..C_LIKE
    },
    Language {
        names: "java kotlin kt kts scala groovy gradle csharp cs c# swift dart zig",
        keywords: "abstract async await boolean break case catch class const continue def default defer do double else enum extends \
                   false final finally float fn for foreach fun func guard if implements import in int interface is let long namespace \
                   new nil null object override package private protected pub public return self static struct super switch \
                   synchronized this throw throws true try using val var void when while",
        long_quotes: &["\"\"\""],
        ..C_LIKE
    },
    Language {
        names: "ruby rb elixir ex exs perl pl r julia jl",
        keywords: "and begin break case class def defmodule defp do else elsif end ensure false for function if in module my next nil \
                   not or raise require rescue return self sub then true unless until use when while yield",
        ..SCRIPT
    },
    Language {
        names: "php",
        keywords: "as break case catch class const continue echo else elseif extends false fn for foreach function if implements \
                   namespace new null private protected public return static switch throw true try use while",
        line_comments: &["//", "#"],
        ..C_LIKE
    },
    Language {
        names: "lua",
        keywords: "and break do else elseif end false for function if in local nil not or repeat return then true until while",
        line_comments: &["--"],
        block_comment: Some(("--[[", "]]")),
        ..C_LIKE
    },
    Language {
        names: "sh bash zsh shell fish ksh make makefile mk powershell ps1 nginx",
        keywords: "case cd do done echo elif else esac exec exit export fi for function if in local return set source sudo then trap \
                   unset until while",
        quotes: &[],
        long_quotes: &["\"", "'"],
        flavour: Flavour::Shell,
        ..SCRIPT
    },
    Language {
        names: "dockerfile docker containerfile",
        keywords: "ADD ARG AS CMD COPY ENTRYPOINT ENV EXPOSE FROM HEALTHCHECK LABEL RUN SHELL USER VOLUME WORKDIR",
        flavour: Flavour::Shell,
        ..SCRIPT
    },
    Language {
        names: "sql sqlite postgres postgresql psql mysql",
        keywords: "add all alter analyze and as asc begin between by case check column commit conflict create default deferred delete \
                   desc distinct drop else end exclusive exists explain foreign from group having if immediate in index inner insert \
                   into is join key left like limit not null offset on or order outer over pragma primary references returning \
                   rollback select set table then transaction union unique update using values view when where with",
        line_comments: &["--"],
        flavour: Flavour::Sql,
        ..C_LIKE
    },
    Language {
        names: "json jsonl jsonc json5 ndjson",
        keywords: "true false null",
        quotes: &["\""],
        flavour: Flavour::Data,
        ..C_LIKE
    },
    Language {
        names: "yaml yml toml ini cfg conf env dotenv properties hcl terraform tf",
        keywords: "true false null",
        long_quotes: &["\"\"\""],
        flavour: Flavour::Data,
        ..SCRIPT
    },
    Language {
        names: "css scss less",
        keywords: "important media import supports",
        line_comments: &[],
        flavour: Flavour::Data,
        ..C_LIKE
    },
    Language {
        names: "html xml svg vue svelte",
        line_comments: &[],
        block_comment: Some(("<!--", "-->")),
        flavour: Flavour::Markup,
        ..C_LIKE
    },
];
