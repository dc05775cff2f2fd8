//! What secrets look like.
//!
//! A rule runs only on text that holds one of its keywords, in any letter case. Where matches
//! overlap they are joined, and the earlier rule names the kind. Patterns work on bytes, where
//! `\w` and `\b` are ASCII; they end at whatever is not part of the token, so that punctuation
//! after one cannot hide it.

use regex::bytes::Captures;

use super::judge;
use crate::diagnostic::Span;

pub struct Rule {
    pub kind: &'static str,
    pub keywords: &'static [&'static str],
    /// `VALUE` stands for a quoted or bare value, and `NAME` for the end of a secret's name.
    pub pattern: &'static str,
    /// The part of a match that is secret, if any is.
    pub judge: fn(&str, &Captures) -> Option<Span>,
}

pub const PRIVATE_ADDRESS: &str = "private-address";
pub const USER: &str = "user";

/// Byte 1 stands where a placeholder is, so no value runs into one.
pub const VALUE: &str = r#"(?:[br]?"(?<double>(?:[^"\\\n\x01]|\\[^\n])*)|[br]?'(?<single>[^'\n\x01]*)|(?<bare>(?:[^\x00-\x20"'`\\]|\\[^\x00-\x20nrtu"'\\])+))"#;
pub const NAME: &str = r"(?i:(?<password>pass(?:word|wd|phrase)|[a-z0-9][_.-]pass|[a-z0-9_;.-]pwd)|secret|token|credentials?|[_-]auth|(?:api|access|secret|private|signing|encryption|master|license|account|auth|client|app|subscription)[_-]?key)(?i:[_-]?(?:[0-9]+|base|b64|base64|value|prod|production|staging|dev|test|live|old|new))?";
const NAMES: &[&str] = &["pass", "pwd", "secret", "token", "credential", "_auth", "-auth", "key"];

const fn token(kind: &'static str, keywords: &'static [&'static str], pattern: &'static str) -> Rule {
    Rule { kind, keywords, pattern, judge: judge::whole }
}

pub const RULES: &[Rule] = &[
    // The body may be cut short at either end, and each line may carry a number or a diff's sign.
    token(
        "private-key",
        &["private key"],
        r"(?x)
        -----BEGIN[\ A-Z0-9]*\ PRIVATE\ KEY(?:\ BLOCK)?-----
        (?:\s*(?:Proc-Type|DEK-Info|Version|Comment):[^\n]*)*
        (?:\s*[A-Za-z0-9+/=]{6,}|(?s:.){0,20}?[A-Za-z0-9+/=]{20,})
        (?:(?s:.){0,20}?[A-Za-z0-9+/=]{20,})*
        (?:(?s:.){0,60}?-----END[\ A-Z0-9]*\ PRIVATE\ KEY(?:\ BLOCK)?-----|\s*?\n[A-Za-z0-9+/=]{1,19}(?m:$))?
        |
        (?:[A-Za-z0-9+/=]{20,}(?s:.){1,20}?)+(?s:.){0,40}?-----END[\ A-Z0-9]*\ PRIVATE\ KEY(?:\ BLOCK)?-----",
    ),
    token(
        "github-token",
        &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"],
        r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,}",
    ),
    token(
        "gitlab-token",
        &["glpat-", "glrt-", "gldt-", "glptt-", "glcbt-", "gloas-", "glsoat-", "glagent-", "glft-", "glimt-"],
        r"gl(?:pat|rt|dt|ptt|cbt|oas|soat|agent|ft|imt)-[\w-]{16,}(?:\.[0-9a-z]{2}\.[0-9a-z]{9})?",
    ),
    token(
        "aws-key",
        &["akia", "asia", "abia", "acca"],
        r"(?:^|[^A-Za-z0-9+/])(?<secret>A(?:KIA|SIA|BIA|CCA)[A-Z0-9]{16})\b",
    ),
    token(
        "google-key",
        &["aiza", "ya29.", "gocspx-", "1//0"],
        r"AIza[\w-]{30,}|ya29\.(?:[a-z]\.)?[\w-]{20,}|GOCSPX-[\w-]{20,}|\b1//0[\w-]{30,}",
    ),
    token(
        "slack-token",
        &["xox", "xapp-", "hooks.slack.com"],
        r"(?:xoxe\.)?(?:xox[a-z]|xapp)-[\w%-]{10,}|hooks\.slack\.com/(?:services|workflows|triggers)/(?<secret>[\w/]{20,})",
    ),
    token("anthropic-key", &["sk-ant-"], r"sk-ant-[\w-]{16,}"),
    Rule {
        kind: "openai-key",
        keywords: &["sk-"],
        pattern: r"(?:^|[^A-Za-z0-9])(?<secret>sk-[\w-]{20,})",
        judge: judge::random,
    },
    token("hugging-face-token", &["hf_", "api_org_"], r"(?:hf|api_org)_[A-Za-z0-9]{30,}"),
    token(
        "stripe-key",
        &["k_live_", "k_test_", "whsec_"],
        r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9+/=]{24,}",
    ),
    token("npm-token", &["npm_"], r"npm_[A-Za-z0-9]{30,}"),
    Rule { kind: "pypi-token", keywords: &["pypi-"], pattern: r"pypi-[\w-]{32,}", judge: judge::random },
    token("jwt", &["eyj"], r"eyJ[\w-]{8,}(?:\.[\w-]*)?\.[\w-]{8,}(?:\.[\w-]+)*"),
    Rule {
        kind: "authorization",
        keywords: &["authorization"],
        pattern: r#"(?i)authorization["']?\]?[ \t]*(?:[:=]|=>|,)[ \t]*\[?["'`]?(?:(?:digest|oauth|aws4-hmac-sha256) +(?<secret>\w+=[^\n'`\x01]*[\w=])|(?<scheme>(?:bearer|basic|token|negotiate|ntlm|api-?key|bot|key|sso-key) +)?(?<bare>[^\x00-\x20"'`\\,;]+))"#,
        judge: judge::authorization,
    },
    Rule {
        kind: "authorization",
        keywords: &["bearer "],
        pattern: r"(?i:bearer) +(?<secret>[\w~+/.-]{15,}[\w=]=?)",
        judge: judge::random,
    },
    Rule {
        kind: "cookie",
        keywords: &["cookie", "curl "],
        pattern: r#"(?:(?i:cookie)["']?[ \t]*:[ \t]*\[?|(?:--cookie|curl [^\n|]*?-b)[ =])["']?(?<secret>[\w.%-]+=(?:[^\x00-\x20"'`\\;]|"[^"\s]+")+(?:; ?[\w.%-]+=(?:[^\x00-\x20"'`\\;]|"[^"\s]+")*)*)"#,
        judge: judge::cookie,
    },
    Rule {
        kind: "password",
        keywords: &["://"],
        pattern: r#"://[^\s/:@"'`]*:(?<bare>[^\x00-\x20/"`]+)@[\w\[\x01$]"#,
        judge: judge::literal,
    },
    // Go's MySQL driver writes an address with no scheme.
    Rule {
        kind: "password",
        keywords: &["@tcp(", "@unix("],
        pattern: r#"\w:(?<bare>[^\x00-\x20"'`:]+)@(?:tcp|unix)\("#,
        judge: judge::literal,
    },
    // A `/` in a password is not legal in a URL, but people paste them in all the same.
    Rule {
        kind: "password",
        keywords: &["://"],
        pattern: r#"://[\w.-]+:(?<bare>[0-9]*[A-Za-z+][\w+=-]*/[\w+=/-]*)@[\w\[\x01]"#,
        judge: judge::literal,
    },
    Rule {
        kind: "secret",
        keywords: &["://"],
        pattern: r"://(?<secret>[\w-]{24,}):?@",
        judge: judge::random,
    },
    Rule {
        kind: "password",
        keywords: &[
            "mysql",
            "mariadb",
            "sshpass",
            "redis-cli",
            " login",
            "mongo",
            "sqlcmd",
            "ipmitool",
            "pass:",
            "ldap",
            "htpasswd",
            "requirepass",
            "gh secret",
        ],
        pattern: r"(?:\b(?:mysql|mariadb)\w* (?:[^\n|;&]*? )?-p|\bsshpass +-p *|\bredis-cli (?:[^\n|;&]*? )?-a +|(?:\b(?:docker|podman|helm|az|oc|registry) login|\bmongo\w*) (?:[^\n|;&]*? )?-p +|\b(?:sqlcmd|ipmitool) (?:[^\n|;&]*? )?-P *|-pass(?:in|out)? +pass:|\bldap[a-z]+ (?:[^\n|;&]*? )?-w +|\bhtpasswd -[a-mo-zA-Z]*b[a-mo-zA-Z]* \S+ \S+ +|(?:(?m:^)|--)requirepass +|\bgh secret set (?:[^\n|;&]*? )?(?:-b|--body)[ =])VALUE",
        judge: judge::literal,
    },
    Rule {
        kind: "password",
        keywords: &["curl"],
        pattern: r#"\bcurl\b(?:[^\n|;]|\\\n)*? (?:-[a-zA-Z]*u *|--(?:proxy-)?user[ =])["']?[^\s:"']*:(?<bare>[^\x00-\x20"'`\\]+)"#,
        judge: judge::literal,
    },
    Rule {
        kind: "password",
        keywords: &["sudo -s", "--password-stdin"],
        pattern: r"\becho +(?:-n +)?VALUE[\x22']? *\| *(?:sudo -S|[^\n|;&]*--password-stdin)",
        judge: judge::literal,
    },
    Rule {
        kind: "password",
        keywords: &["identified", "password"],
        pattern: r"(?:(?i:identified (?:with \w+ )?by|(?:with|encrypted|login) password)|PASSWORD) +'(?<single>[^'\n\x01]+)'|\blogin +\S+\s+password +(?<bare>[^\x00-\x20]+)(?m:$)",
        judge: judge::literal,
    },
    Rule {
        kind: "password",
        keywords: &["password is ", "password was "],
        pattern: r#"(?i:password (?:is|was):?) +["'`]?(?<bare>[^\x00-\x20"'`]{6,})"#,
        judge: judge::stated,
    },
    Rule {
        kind: "secret",
        keywords: NAMES,
        pattern: r"(?:^|\s)--?(?:[\w-]*?NAME|(?<pass>pass)) +VALUE",
        judge: judge::option,
    },
    Rule {
        kind: "secret",
        keywords: NAMES,
        pattern: r"NAME>(?<double>[^<\n\x01]+)</",
        judge: judge::assigned,
    },
    Rule {
        kind: "secret",
        keywords: NAMES,
        pattern: r#"name: *["']?[\w-]*?NAME["']?\n[ +-]*value(?<separator>: *)VALUE"#,
        judge: judge::assigned,
    },
    Rule {
        kind: "secret",
        keywords: NAMES,
        pattern: r#"NAME(?<closing>["'`]\]?|\*\*)?(?<separator>[ \t]*(?:: *&?[A-Za-z]+ = |=>|:=|=|:(?:\*\*)?)[ \t]*)`?VALUE"#,
        judge: judge::assigned,
    },
    // Names that only hint at a secret.
    Rule {
        kind: "secret",
        keywords: &["pass", "secret_", "token_", "_key", "key=", "key-data", "auth", "sig=", "signature="],
        pattern: r#"(?:\b(?<name>[A-Z0-9_]+_KEY|[A-Z0-9_]*(?:PASSWORD|SECRET|TOKEN|API_KEY)_[A-Z0-9_]+|(?<pass>pass)|auth|key-data)["']? ?[:=] *["']?|\bPASS=["']?|[?&](?i:key|sig|(?:x-amz-|x-goog-)?signature)=)(?<secret>[\w+/%.~-]{12,}=*)"#,
        judge: judge::generated,
    },
    // A name, and its value joined to it in some other way than by assignment.
    Rule {
        kind: "secret",
        keywords: NAMES,
        pattern: r#"(?:NAME|(?i:api key))(?:["'], ?["']|["']? value=["']|[ \t]+(?:(?:\|\|?|\?\?|is|string =) +)?["'`]?|["']?:(?: [|>]-?)?\n[ \t]+["']?| ?= ?Secret\w*\(["']|%3[Dd]|&quot;: ?&quot;|\xef\xbc\x9a ?)(?<secret>[\w+/.~-]{12,}=*)"#,
        judge: judge::generated,
    },
    Rule {
        kind: USER,
        keywords: &["/home/", "/users/", "\\users\\", "/-users-", "/-home-"],
        pattern: r#"(?:/home/|/Users/)(?<secret>[\w\x80-\xff][\w.\x80-\xff-]*)|(?i:[a-z]:\\+users\\+)(?<double>[\w\x80-\xff][\w.\x80-\xff-]*(?: [A-Z][\w\x80-\xff-]*\\)?)|/-(?:Users|home)-(?<single>\w+)"#,
        judge: judge::user,
    },
    Rule {
        kind: PRIVATE_ADDRESS,
        keywords: &["10.", "172.", "192.168.", "100."],
        pattern: r"(?:10|172|192|100)(?:\.[0-9]{1,3}){3}",
        judge: judge::ipv4,
    },
    Rule {
        kind: PRIVATE_ADDRESS,
        keywords: &["fe80:", "::", ":fd", " fd", "[fd"],
        pattern: r"(?i)\b(?:f[cd][0-9a-f]{2}|fe80):[0-9a-f:]*[0-9a-f]\b",
        judge: judge::ipv6,
    },
];
