//! Secrets and harmless text in the forms that tools, files and people give them, behind any margin.

use serde_json::{Value, json};

use super::{random, redact};
use crate::config;
use crate::redact::{Redactor, encoded, placeholder};
use crate::transcript::{Message, Part, ToolCall, Transcript};

const MARGINS: [fn(usize) -> String; 6] = [
    |_| String::new(),
    |line| format!("{:6}→", line + 9),
    |line| format!("2026-05-04T09:30:00.{line:03}Z "),
    |line| format!("deploy/app.conf:{}:", line + 9),
    |_| "web-1  | ".to_owned(),
    |_| "+".to_owned(),
];

/// Each text of a list, behind each margin.
fn texts(list: &str) -> Vec<String> {
    let mut texts = Vec::new();
    for form in list.lines().filter(|line| !line.starts_with("# ")) {
        for margin in MARGINS {
            let lines: Vec<_> =
                form.split('¶').enumerate().map(|(number, line)| margin(number) + line).collect();
            texts.push(lines.join("\n"));
        }
    }
    texts
}

#[test]
fn no_form_of_a_secret_survives() {
    let key = random(32);
    let mut survivors = Vec::new();
    for form in texts(include_str!("secrets.txt")) {
        for password in ["Otter2024!pond", "x9Kq2LmZ7pWd"] {
            let redacted = redact(&form.replace('§', password).replace('¤', &key));
            if [&password[..5], &password[8..], &key[..6]].iter().any(|part| redacted.contains(part)) {
                survivors.push(redacted);
            }
        }
    }
    assert!(survivors.is_empty(), "{survivors:#?}");
}

#[test]
fn harmless_text_is_left_alone() {
    let texts = texts(include_str!("harmless.txt"));
    let changed: Vec<_> =
        texts.iter().map(|text| redact(text)).filter(|text| !texts.contains(text)).collect();
    assert!(changed.is_empty(), "{changed:#?}");
}

#[test]
fn a_setting_runs_to_its_real_end() {
    let long = random(5000);
    let values = [
        "aB3(x9Zq)7k",
        "blue_heron_lake",
        "Spring.Meadow7",
        "mysecretheron",
        "wxyz abcd qrst",
        "a9&Kq=x;Z7]",
        &long,
    ];
    for form in
        texts("MAIL_PASSWORD=§\n  password: §\npassword = §\n{\"pwd\": \"§\"}\n- name: DB_PASS¶  value: §")
    {
        for value in values {
            assert_eq!(redact(&form.replace('§', value)), form.replace('§', "‹redacted:password:1›"));
        }
    }
    assert_eq!(redact("PGPASSWORD=heron psql shop"), "PGPASSWORD=‹redacted:password:1› psql shop");
}

#[test]
fn a_word_that_reads_as_a_variable_is_a_literal_in_a_settings_file() {
    for form in texts(
        "db:¶  password: §\nspring.datasource.password=§\n[client]¶user = app¶password = §\nclient_secret: §",
    ) {
        let redacted = redact(&form.replace('§', "my_secret"));
        assert_eq!(placeholder::replace(&redacted, |_| "§".into()), form);
    }
}

#[test]
fn a_comment_in_a_kubernetes_secret_stays() {
    let form = "kind: Secret\nstringData:\n  a: \"§\"  # the fix\n  b: § # another";
    assert_eq!(placeholder::replace(&redact(&form.replace('§', "heron")), |_| "§".into()), form);
}

#[test]
fn a_token_that_a_terminal_wrapped_goes_whole() {
    let token = format!("gh{}{}", "p_", random(36));
    for cut in 1..token.len() - 3 {
        let (head, tail) = token.split_at(cut);
        let lead = format!("{} ", "-".repeat(79 - cut));
        for text in texts(&format!("{lead}{head}¶{tail} was refused")) {
            let redacted = redact(&text);
            assert!(
                redacted.ends_with(&format!("{lead}‹redacted:github-token:1› was refused")),
                "{redacted}"
            );
        }
    }
}

#[test]
fn the_line_below_a_whole_token_stays() {
    let token = format!("gh{}{}", "p_", random(36));
    for below in
        ["EOF", "S3_BUCKET=shop", "3fce3b5 Fix it", "2026-05-04T09:30:00Z ok", "src/v2/a1.ts", "python3 a.py"]
    {
        assert_eq!(
            redact(&format!("got {token}\n{below}")),
            format!("got ‹redacted:github-token:1›\n{below}")
        );
    }
}

#[test]
fn a_key_block_goes_whole_behind_any_margin() {
    let [begin, end] = ["BEGIN", "END"].map(|word| format!("-----{word} OPENSSH PRIVATE KEY-----"));
    let line = random(70);
    let blocks = [
        format!("{begin}¶{line}¶{line}¶Zq7L==¶{end}"),
        format!("{begin}¶{line}¶[12 lines cut]¶{line}¶{end}"),
        format!("{begin}¶Proc-Type: 4,ENCRYPTED¶¶{line}¶{line}¶Zq7L"),
        format!("{line}¶{line}¶Zq7L==¶{end}"),
        format!("key = (\"{begin}\\n\"¶  \"{line}\\n\"¶  \"Zq7L==\\n\"¶  \"{end}\")"),
    ];
    for text in texts(&blocks.join("\n")) {
        let redacted = redact(&text);
        assert!(!redacted.contains("Zq7L") && placeholder::find(&redacted).count() == 1, "{redacted}");
    }
}

#[test]
fn base64_that_holds_a_secret_goes_whole() {
    let digits = encoded::encode(&format!(
        "{}url: postgres://app:{}@db/shop\n",
        "# A comment.\n".repeat(4),
        random(12)
    ));
    let (first, second) = digits.split_at(76);
    assert_eq!(redact(&format!("1: {first}\n2: {second}\n3: done.")), "1: ‹redacted:password:1›\n3: done.");
    let harmless = encoded::encode("nothing to see in this text at all");
    assert_eq!(redact(&harmless), harmless);
}

#[test]
fn a_home_folder_goes_whole() {
    for (text, expected) in [
        ("/Users/first.last/a -Users-first-last-shop-api", "/Users/§/a -Users-§-shop-api"),
        ("projects/-Users-first-last-src-shop/", "projects/-Users-§-src-shop/"),
        ("/home/ci/shop -home-ci-shop", "/home/§/shop -home-§-shop"),
        ("C:\\Users\\First Last\\a C--Users-First-Last-a", "C:\\Users\\§\\a C--Users-§-a"),
    ] {
        assert_eq!(redact(text), expected.replace('§', "‹redacted:user:1›"));
    }
}

#[test]
fn a_host_that_is_named_after_its_address_shares_its_placeholder() {
    let expected = "§ is §.ec2.internal, §.default.pod".replace('§', "‹redacted:private-address:1›");
    assert_eq!(redact("10.44.3.18 is ip-10-44-3-18.ec2.internal, 10-44-3-18.default.pod"), expected);
}

#[test]
fn its_place_is_enough_to_tell_a_plain_word_or_a_number() {
    for (form, value) in [
        ("mail.login('noreply@example.org', '§')", "wxyz abcd qrst"),
        ("get(url, auth=('ann', '§'))", "heronlake"),
        ("new PDO($dsn, 'app', '§')", "heronlake"),
        ("jwt.verify(raw, '§')", "heron-lake-otter"),
        ("sim_pin = §", "493817"),
        ("{\"userPin\": \"§\"}", "4938"),
        ("  key: §", "8a525d27-37a4-4a12-8523-a3ea345290cf"),
        ("  key: §", "9c1b7d5e0f3a2c4b6d8e9f013fce3b5b8f2d4e6a"),
    ] {
        let redacted = redact(&form.replace('§', value));
        assert_eq!(placeholder::replace(&redacted, |_| "§".into()), form);
    }
}

#[test]
fn a_token_with_no_prefix_is_known_by_its_parts() {
    let hex = "9c1b7d5e0f3a2c4b6d8e9f013fce3b5b";
    for (token, kind) in [
        (format!("M{}.{}.{}", random(23), random(6), random(38)), "discord-token"),
        (format!("{hex}-us14"), "mailchimp-key"),
        (format!("pat{}.{hex}{hex}", random(14)), "airtable-token"),
        (format!("s.{}", random(24)), "vault-token"),
        (format!("1000.{hex}.{hex}"), "zoho-token"),
    ] {
        assert_eq!(redact(&format!("got {token}.")), format!("got ‹redacted:{kind}:1›."));
    }
}

#[test]
fn what_a_call_reads_tells_what_its_output_is() {
    let output_of = |input: Value, output: &str| {
        let call = ToolCall { input, output: output.into(), ..ToolCall::default() };
        let mut transcript = Transcript::default();
        transcript.messages.push(Message { parts: vec![Part::Tool(Box::new(call))], ..Message::default() });
        let redacted = Redactor::new(&config::Redact::default()).transcript(transcript);
        let call = redacted.messages[0].calls().next().unwrap();
        placeholder::replace(&call.output, |_| "§".into())
    };
    for (input, form, value) in [
        (
            json!({"command": "sudo cat /etc/pgbouncer/userlist.txt"}),
            "\"app\" \"§\"\n\"ro\" \"§\"",
            "heronlake",
        ),
        (
            json!({"file_path": "/etc/exim4/passwd.client"}),
            "  1→# host:user:password\n  2→*:ann:§",
            "heronlake",
        ),
        (json!({"command": "cat ~/.pgpass"}), "db:15000:shop:app:§\n# old", "heronlake"),
        (json!({"command": "pass show shop/db"}), "§\nuser: ann", "heronlake"),
        (json!({"command": "cat /etc/davfs2/secrets"}), "https://dav.example.org/a ann §", "Heron2024x"),
        (json!({"command": "head /run/secrets/db"}), "§\n", "heronlake"),
        (json!({"command": "openssl rand -hex 16"}), "§\n", "9c1b7d5e0f3a2c4b6d8e9f013fce3b5b"),
    ] {
        assert_eq!(output_of(input, &form.replace('§', value)), form);
    }
    for command in [
        "cat src/token.rs",
        "ls secrets",
        "cat notes.txt | grep -c password",
        "cat a.txt\necho shadow",
        "cat LICENSE",
    ] {
        assert_eq!(output_of(json!({"command": command}), "first\nheronlake"), "first\nheronlake");
    }
}

#[test]
fn a_secret_is_found_amid_text_that_repeats() {
    let noise = "token=&".repeat(2000);
    assert_eq!(
        redact(&format!("{noise}token={}&{noise}", random(24))),
        format!("{noise}token=‹redacted:secret:1›&{noise}")
    );
}

#[test]
fn a_key_with_a_telling_prefix_is_no_variable() {
    assert_eq!(
        redact("Secret key starts with: ab_secret_xeUb3rCDre"),
        "Secret key starts with: ‹redacted:secret:1›"
    );
}
