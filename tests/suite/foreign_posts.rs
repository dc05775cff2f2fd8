//! Posts that were written for other generators.

use serde_json::{Value, json};

use crate::html::{prose, text};
use crate::site::{Site, has};

/// Builds a post, which is about a full disk, and gives the text of its page.
#[track_caller]
fn built(path: &str, post: &str, warnings: &[&str]) -> String {
    let site = Site::new();
    assert_eq!(site.write(&format!("content/{path}"), post).build().codes(), warnings);
    let case = site.archive()["cases"][0].take();
    assert_eq!(
        json!([case["title"], case["date"], case["tags"]]),
        json!(["Disk full", "2026-03-09", ["disk", "ops"]])
    );
    text(&prose(&site, case["url"].as_str().unwrap()))
}

#[test]
fn a_hugo_bundle_builds() {
    let post = r#"---
title: "Disk full"
date: 2026-03-09T16:24:00+01:00
lastmod: 2026-04-01
draft: false
tags: ["disk", "ops"]
categories: [outages]
severity: 2
status: [resolved, reviewed]
cover: {image: cover.png, hidden: true}
---
{{< figure src="df.png" >}}

<!--more-->

{{% notice %}}Mind the inodes.{{% /notice %}} See [the runbook](/runbooks/disk/).
"#;
    let page = built("posts/2026/disk-full/index.md", post, &["dead-link"]);
    has(&page, "{{< figure src=\"df.png\" >}}");
    has(&page, "Mind the inodes.");
}

#[test]
fn hugos_json_front_matter_is_read() {
    let post = "{\n  \"title\": \"Disk full\",\n  \"date\": \"2026-03-09\",\n  \"tags\": [\"disk\", \"ops\"]\n}\n\nText.";
    assert_eq!(built("posts/a.md", post, &[]).trim(), "Text.");

    let site = Site::new();
    site.write("content/a.md", "{\"title\": \"T\", \"draft\": true}\n").build();
    assert_eq!(site.archive()["cases"][0], Value::Null);
    site.write("content/a.md", "{\"error\": \"ENOSPC\"}\n").build();
    has(&text(&prose(&site, "cases/a/")), "ENOSPC");
}

#[test]
fn a_jekyll_post_builds() {
    let post = r#"---
layout: post
title:  Disk full
date:   2026-03-09 16:24:00 EST
categories: ops outages
tags:
- disk
- ops
permalink: /:year/:title/
---
{% include warning.html %}

As in [the last one]({% post_url 2026-01-01-first %}).

{% highlight sh %}
df -i
{% endhighlight %}
"#;
    has(&built("blog/_posts/2026-03-09-disk-full.markdown", post, &[]), "df -i");
}

#[test]
fn a_zola_page_builds() {
    let post = r#"+++
title = "Disk full"
date = 2026-03-09T16:24:00Z
template = "post.html"
[taxonomies]
tags = ["disk", "ops"]
[extra]
severity = "SEV-1"
+++
{{ youtube(id="abc") }} and [the first](@/blog/first.md).
"#;
    has(&built("blog/ops/disk_full.md", post, &["dead-link"]), "{{ youtube(id=\"abc\") }}");
}

#[test]
fn an_obsidian_note_builds() {
    let note = r#"---
date: "[[2026-03-09]]"
tags:
  - disk
  - ops
aliases:
  - The big outage
cssclasses: []
status: 🟢 done
---
> [!bug]- Symptom
> See [[Runbook#Disk|the runbook]] and ![[Pasted image 1.png]]. #oncall
"#;
    has(
        &built("Vault/On call/Disk full.md", note, &["ignored-alias", "dead-link", "missing-picture"]),
        "[[Runbook#Disk|the runbook]]",
    );
}

#[test]
fn a_key_that_means_something_else_there_costs_a_warning() {
    for line in [
        "subject: Disk full again",
        "subject: [disk, ops]",
        "summary: [one, two]",
        "transcript: true",
        "transcript: https://example.org/talk.pdf",
        "status: {done: true}",
        "incident: {id: 4}",
        "timeline: [paged, fixed]",
    ] {
        let site = Site::new();
        site.write("content/posts/a.md", format!("---\n{line}\n---\n"));
        assert_eq!(site.build().codes(), ["ignored-value"], "{line}");
    }
}

#[test]
fn a_subject_that_only_looks_like_an_id_costs_a_warning() {
    let site = Site::new();
    site.write("content/a.md", "---\nsubject: INC-204\n---\n[Next](@/blog/b.md)")
        .write("content/blog/b.md", "Text");
    assert_eq!(site.build().codes(), ["ignored-value"]);
    crate::site::has(&site.page("cases/a/"), "href=\"../../cases/blog/b/\"");
}

#[track_caller]
fn shown(name: &str, body: &str) -> String {
    let site = Site::new();
    site.write(&format!("content/{name}"), format!("---\ntitle: T\n---\n{body}"))
        .run(&["build", "--strict"])
        .exits(0);
    text(&prose(&site, "cases/a/"))
}

#[test]
fn obsidian_and_liquid_comments_are_dropped() {
    for comment in [
        "%%hidden%%",
        "%% hidden `code` *hidden* %%",
        "\n\n%%\nhidden\n\n# hidden\n\n```\nhidden\n```\n%%\n\n",
        "\n\n%%\n```\nhidden\n%%\n\n%% hidden %%",
        "{% comment %}hidden{% endcomment %}",
        "{%- comment -%}\nhidden\n\nhidden\n{%-endcomment-%}",
        "{% comment %}hidden{% comment %}hidden{% endcomment %}hidden{% endcomment %}",
    ] {
        for name in ["a.md", "a.txt"] {
            assert_eq!(shown(name, &format!("One {comment} two.")), "One two.", "{name}: {comment}");
        }
    }
    assert_eq!(shown("a.md", "One <!-- hidden %% --> two %%."), "One two %%.");
}

#[test]
fn an_html_comment_of_any_length_is_dropped() {
    assert_eq!(shown("a.md", &format!("<!--\n{}-->\n\nText.", "hidden\n\n".repeat(5000))), "Text.");
}

#[test]
fn comment_marks_in_code_and_lone_ones_are_text() {
    for (body, page) in [
        ("A lone %% stays.", "A lone %% stays."),
        ("From 5%% to 90%% full.", "From 5%% to 90%% full."),
        ("Type `%%a%%` or `{% comment %}`.", "Type %%a%% or {% comment %}."),
        ("%%time opens a cell:\n\n```\n%%time\n```", "%%time opens a cell: %%time"),
        ("{% raw %}{% comment %}{% endraw %} stays.", "{% raw %}{% comment %}{% endraw %} stays."),
    ] {
        assert_eq!(shown("a.md", body), page);
    }
}

#[test]
fn a_lone_mark_does_not_expose_the_comment_after_it() {
    for (body, page) in [
        ("From 5%% %%hidden%% to 90%% full.", "From 5%% to 90%% full."),
        ("A lone %% stays.\n\nOne %% hidden %% two.", "A lone %% stays. One two."),
        ("A lone %% stays.\n\n%%\nhidden\n%%\n\nTwo.", "A lone %% stays. Two."),
        ("%%time is slow.\n\nOne %%hidden%% two.", "%%time is slow. One two."),
        ("Ticket 12%% hidden %% is open.", "Ticket 12 is open."),
        ("One %% hidden\n\nhidden %% two.", "One two."),
    ] {
        assert_eq!(shown("a.md", body), page);
    }
}

#[test]
fn a_comment_that_starts_a_line_and_is_never_closed_stops_the_build() {
    for file in ["content/a.md", "content/a.txt"] {
        for mark in ["<!--", "%%", "{% comment %}"] {
            let site = Site::new();
            site.write(file, format!("One.\n\n{mark} A note to myself.\n\nTwo."));
            assert_eq!(site.run(&["build"]).exits(1).says(":3:1").codes(), ["unclosed-comment"]);
        }
    }
}

#[test]
fn a_liquid_comment_inside_a_line_that_is_never_closed_is_text_and_says_so() {
    let site = Site::new();
    site.write("content/a.md", "One. {% comment %}\nTwo.{% comment %}hidden{% endcomment %}");
    let run = site.run(&["build", "--strict"]).exits(0).says("a.md:1:6");
    assert_eq!(run.codes(), ["unclosed-comment"]);
    assert_eq!(text(&prose(&site, "cases/a/")), "One. {% comment %} Two.");
}

#[test]
fn plain_text_drops_an_html_comment_as_it_does_the_others() {
    assert_eq!(
        shown("a.txt", "It is <!-- hidden --> fine.\n\n<!-- hidden too -->\n\nYes."),
        "It is fine. Yes."
    );
}

#[test]
fn a_citation_in_a_comment_publishes_nothing() {
    let site = Site::new();
    site.settings("[transcripts]\npublish = \"cited\"\ncontext = 0").chat("chat", 3);
    site.write("content/chat/a.md", "[msg 1] %%[msg 2] [msg 9]%% {% comment %}![msg 3]{% endcomment %}")
        .build();
    assert_eq!(site.archive()["transcripts"][0]["messages"], 1);
}
