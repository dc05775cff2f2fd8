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
    has(&built("Vault/On call/Disk full.md", note, &["ignored-alias"]), "[[Runbook#Disk|the runbook]]");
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
