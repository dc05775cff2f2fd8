//! Fake secrets are put together at run time, so that no scanner takes this file for a leak.

mod forms;
mod known;
mod made_up;
mod properties;

use serde_json::json;

use super::*;
use crate::transcript::{Message, Part, ToolCall};

pub fn redact(text: &str) -> String {
    let redactor = Redactor::new(&config::Redact::default());
    let once = redactor.text(text);
    assert_eq!(redactor.text(&once), once, "redacting twice changed it");
    once
}

pub fn random(length: usize) -> String {
    "Zq7Lm2Xv9Rt4Bn6Kc8Wd3".chars().cycle().take(length).collect()
}

fn tokens() -> Vec<(&'static str, String)> {
    let token = |kind, prefix: &[&str], length| (kind, prefix.concat() + &random(length));
    vec![
        token("github-token", &["gh", "p_"], 36),
        token("github-token", &["github", "_pat_"], 82),
        token("gitlab-token", &["gl", "pat-"], 20),
        ("aws-key", format!("AK{}{}", "IA", random(16).to_uppercase())),
        token("google-key", &["AI", "za"], 35),
        token("slack-token", &["xo", "xb-1234-"], 24),
        token("openai-key", &["sk", "-proj-"], 48),
        token("anthropic-key", &["sk", "-ant-oat01-"], 90),
        token("hugging-face-token", &["h", "f_"], 34),
        token("stripe-key", &["sk", "_live_"], 24),
        token("npm-token", &["np", "m_"], 36),
        token("pypi-token", &["py", "pi-AgE"], 60),
        ("jwt", format!("ey{0}.ey{0}.{1}", format_args!("J{}", random(20)), random(43))),
    ]
}

#[test]
fn a_token_is_found_whatever_is_around_it() {
    for (kind, token) in tokens() {
        for (before, after) in [
            ("", ""),
            ("(", ")"),
            ("use ", ", then"),
            ("<b>", "</b>"),
            ("?k=", "&x"),
            ("密钥", "。"),
            ("a\\n", "\\n"),
            ("is ", "."),
        ] {
            assert_eq!(
                redact(&format!("{before}{token}{after}")),
                format!("{before}‹redacted:{kind}:1›{after}")
            );
        }
    }
}

#[test]
fn a_token_is_found_when_it_is_split_or_escaped() {
    for (kind, token) in tokens() {
        let (start, end) = token.split_at(2);
        let escaped: String = token.chars().map(|c| format!("\\u{:04x}", c as u32)).collect();
        for text in [format!("{start}\x1b[31m{end}\x1b[0m"), format!("{start}\\u001b[1;31m{end}"), escaped] {
            assert_eq!(ansi::plain(&redact(&text)), format!("‹redacted:{kind}:1›"), "{text}");
        }
        assert_eq!(redact(&format!("{token}\rdone")), "done");
    }
}

#[test]
fn a_value_is_known_by_its_place() {
    for template in [
        "DB_PASSWORD=@",
        "export API_KEY='@'",
        "\"api_key\": \"@\",",
        "{\\\"client_secret\\\":\\\"@\\\"}",
        "password: @",
        "token = \"@\"",
        "aws_secret_access_key = @",
        "postgres://app:@@db/x",
        "mysql -u root -p@ shop",
        "sshpass -p '@' ssh h",
        "tool --password @ -v",
        "tool --api-key=@",
        "curl -s -u admin:@ https://x.example",
        "-H 'Authorization: Bearer @'",
        "Authorization: Basic @",
        "{\"Authorization\": \"Token @\"}",
        "https://x.example/?access_token=@&a=1",
        "Server=a;Pwd=@;Db=b",
        "<password>@</password>",
        "IDENTIFIED BY '@';",
        "the password is @.",
        "password: str = \"@\"",
        "- name: DB_PASSWORD\n  value: @",
        "PGPASSWORD=@ psql",
        "token=get(password=\"@\")",
        "**Password:** `@`",
        "PASS=@",
        "{\"pass\": \"@\"}",
        "{\"auth\": \"@\"}",
        "STRIPE_KEY=@",
        "GITHUB_TOKEN_CI=@",
        "client-key-data: @",
        "https://x.example/?v=1&sig=@&a=1",
        "ENV DB_PASSWORD @",
        "aws configure set aws_secret_access_key @",
        "os.Setenv(\"API_KEY\", \"@\")",
        "process.env.API_KEY || '@'",
        "<add key=\"Password\" value=\"@\"/>",
        "| DB_PASSWORD | @ |",
        "password: |\n  @",
        "password = b\"@\"",
        "my API key is @.",
        "map[Authorization:[Basic @]]",
        "app:@@tcp(db:3306)/shop",
        "echo @ | docker login --password-stdin",
        "ldapsearch -D cn=a -w @ -b x",
        "htpasswd -bc users ann @",
        "requirepass @",
    ] {
        let (before, after) = template.split_once('@').unwrap();
        let redacted = redact(&format!("{before}{}{after}", random(14)));
        assert_eq!(placeholder::replace(&redacted, |_| "@".into()), template, "{redacted}");
    }
    assert_eq!(redact("Cookie: sid=abc123; theme=dark\nHost: a"), "Cookie: ‹redacted:cookie:1›\nHost: a");
    assert_eq!(redact("POSTGRES_PASSWORD: swordfish\n"), "POSTGRES_PASSWORD: ‹redacted:password:1›\n");
    assert_eq!(redact("password = \"correct horse battery\""), "password = \"‹redacted:password:1›\"");
}

#[test]
fn punctuation_in_a_password_is_part_of_it() {
    for (before, value, after) in [
        ("cd a; ls\nDB_PASSWORD=", "ab;cd9", ""),
        ("DB_PASSWORD=", "ab(cd9", ""),
        ("{\"password\": \"", ")abcd9", "\"}"),
        ("user=\"a\" password=\"", ",abcd9", "\""),
    ] {
        assert_eq!(
            redact(&[before, value, after].concat()),
            [before, "‹redacted:password:1›", after].concat()
        );
    }
}

#[test]
fn a_private_key_is_found_even_when_cut_short() {
    let [begin, end] = ["BEGIN", "END"].map(|word| format!("-----{word} RSA PRIVATE KEY-----"));
    let line = random(64);
    for key in [
        format!("{begin}\n{line}\n{line}\nAb==\n{end}"),
        format!("{begin}\n{line}\n{}", random(9)),
        format!("{begin}\\n{line}\\n{line}\\n{end}"),
        format!("{begin}\n     2→{line}\n     3→{line}"),
        format!("{line}\n{line}\nAb==\n{end}"),
    ] {
        assert_eq!(
            redact(&format!("a: {key}\n\nThen it failed.")),
            "a: ‹redacted:private-key:1›\n\nThen it failed.",
            "{key}"
        );
    }
    assert_eq!(redact(&format!("grep '{begin}' *")), format!("grep '{begin}' *"));
}

#[test]
fn what_debugging_needs_is_spared() {
    for text in [
        "commit 3fce3b5b8f2d4e6a9c1b7d5e0f3a2c4b6d8e9f01",
        "8a525d27-37a4-4a12-8523-a3ea345290cf",
        "msg_2ac6053a4001LwV4ui44CggTSW",
        "sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
        "version 10.2.3.4",
        "curand==10.3.5.147",
        "10.0.19045.1",
        "127.0.0.1:8080 [::1] 0.0.0.0 8.8.8.8 10.0.0.0/8",
        "max_tokens=4096",
        "password = os.environ[\"X\"]",
        "token: string;",
        "password=password,",
        "API_KEY=$API_KEY",
        "TOKEN=${{ secrets.TOKEN }}",
        "token = config.auth.token",
        "Authorization: Bearer $TOKEN",
        "Authorization: Bearer <token>",
        "--- PASS: TestLogin (0.01s)",
        "PWD=/srv/app/current",
        "--password string   the password",
        "mysql -u root -p shop",
        "pip install sk-learn-compatible-estimators",
        "password: Option<String>,",
        "src/home/page.tsx https://x.example/home/about",
        "http://localhost:3000/@vite/client",
        "token_count = 12345678",
        "secret_key_file: /run/secrets/key",
        "if password == other {",
        "next_token: abc",
        "\"password\": \"Enter your password\"",
        "git@github.com:a/b.git",
        "assert.Contains(t, output, \"password=\")",
        "fail(\"unexpected password: \" + x + \".\")",
        "has(output, \"password=\"+expected)",
        "print('password: ', typed, 'was refused')",
        "hidden ? \"password\" : \"text\"",
        "grep -E 'password=|token=' log",
        "credentials: \"same-origin\"",
        "max_new_token: 12345678",
        "CACHE_KEY=linux-x64-3fce3b5b8f2d",
        "TOKEN_ID=3fce3b5b8f2d4e6a",
        "Refresh the token 3fce3b5b8f2d",
        "fields = (\"api_key\", \"created_at_2024\")",
        "PASS=120 FAIL=0",
        "PASSWORD=getpass()",
    ] {
        assert_eq!(redact(text), text);
    }
}

#[test]
fn counters_keep_values_apart_and_continue_above_the_highest() {
    assert_eq!(
        redact(
            "10.1.2.6 → 192.168.0.9, 10.1.2.6:22 and ‹redacted:private-address:4› in /home/ann/x, C:\\Users\\ann\\y"
        ),
        "‹redacted:private-address:5› → ‹redacted:private-address:6›, ‹redacted:private-address:5›:22 and ‹redacted:private-address:4› \
         in /home/‹redacted:user:1›/x, C:\\Users\\‹redacted:user:1›\\y"
    );
}

#[test]
fn a_site_adds_patterns_and_exceptions() {
    let patterns = vec!["ACME-[0-9]{6}".to_owned().try_into().unwrap()];
    let redactor = Redactor::new(&config::Redact {
        people: false,
        private_addresses: false,
        emails: false,
        patterns,
        allow: vec!["ACME-0+".into(), "ci".into()],
    });
    assert_eq!(
        redactor.text("ACME-123456 ACME-000000 10.1.2.6 /home/ci/"),
        "‹redacted:custom:1› ACME-000000 10.1.2.6 /home/ci/"
    );
    assert_eq!(redactor.text("/home/ci/ /-home-ci-shop/"), "/home/ci/ /-home-ci-shop/");
    assert_eq!(
        redactor.text("/home/ci-bot/ /-home-ci-bot/"),
        "/home/§/ /-home-§/".replace('§', "‹redacted:user:1›")
    );
}

#[test]
fn structured_input_is_read_with_its_keys_and_a_known_secret_is_found_alone() {
    let [a, b, c] = [12, 13, 14].map(|length| length.to_string() + &random(length));
    let input = json!({"env": {"DB_PASSWORD": a}, "command": ["tool", "--password", b], "vars": [{"name": "API_KEY", "value": c}], "password": 12_345_678});
    let call = ToolCall { input, output: format!("login failed for {a}"), ..ToolCall::default() };
    let transcript = Transcript {
        messages: vec![Message { parts: vec![call.into()], ..Message::default() }],
        ..Transcript::default()
    };
    let redacted = Redactor::new(&config::Redact::default()).transcript(transcript);
    let Part::Tool(call) = &redacted.messages[0].parts[0] else { panic!("the call is gone") };
    assert_eq!(call.output, "login failed for ‹redacted:password:1›");
    assert_eq!(placeholder::find(&call.input.to_string()).count(), 4, "{}", call.input);
}

#[test]
fn an_email_address_goes_unless_the_site_keeps_them() {
    let text = "From <first.last+a@shop.example>, git@github.com:a/b, icon@2x.png, react@18.2.0";
    assert_eq!(redact(text), text.replace("first.last+a@shop.example", "‹redacted:email:1›"));
    let redactor = Redactor::new(&config::Redact { emails: false, ..config::Redact::default() });
    assert_eq!(redactor.text(text), text);
}

#[test]
fn only_what_is_surely_a_secret_counts_in_prose() {
    let redactor = Redactor::new(&config::Redact::default());
    let counts = |text: &str| [false, true].map(|is_prose| redactor.secrets(text, |_| is_prose).len());
    for text in ["Password: forgotten", "Secret: rotation2", "the mysql -port option"] {
        assert_eq!(counts(text), [1, 0], "{text}");
    }
    for text in
        ["We set DB_PASSWORD=x9Kq2LmZ then", "the password was Otter2024", "at db://a:heron@b", "on 10.1.2.6"]
    {
        assert_eq!(counts(text), [1, 1], "{text}");
    }
}

#[test]
fn a_coloured_secret_on_an_overwritten_line_is_dropped() {
    assert_eq!(redact(&format!("password: \x1b[1m{}\x1b[0m\rdone", random(12))), "done");
}
