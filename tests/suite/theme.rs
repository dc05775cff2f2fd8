//! A site's own `templates/` and `static/`.

use crate::html::{links, prose, text};
use crate::site::{Site, has};

fn with_case() -> Site {
    let site = Site::new();
    site.chat("chat", 1).write("content/cases/a.md", "---\ntitle: A <b>\nteam: storage\n---\n[msg chat:1]");
    site
}

#[test]
fn a_template_replaces_only_the_one_of_its_name() {
    let site = with_case();
    site.build();
    let home = site.page("");
    site.write("templates/case.html", "Ours: {{ case.title }}").build();
    assert_eq!(site.page("cases/a/"), "Ours: A &lt;b&gt;");
    assert_eq!(site.page(""), home);
}

#[test]
fn a_template_may_extend_the_built_in_base() {
    let site = with_case();
    site.write("templates/case.html", "{% extends \"base.html\" %}{% block content %}Ours{% endblock %}")
        .build();
    has(&site.page("cases/a/"), "Ours");
    assert!(links("cases/a/", &site.page("cases/a/")).contains(&"transcripts/".into()));
}

#[test]
fn extra_keys_reach_templates() {
    let site = with_case();
    site.settings("[extra]\nfloor = 3");
    site.write("templates/case.html", "{{ case.extra.team }} {{ site.extra.floor }}").build();
    assert_eq!(site.page("cases/a/"), "storage 3");
}

#[test]
fn a_component_can_be_replaced() {
    let site = with_case();
    let built_in = include_str!("../../templates/components/citation.html");
    site.write("templates/components/citation.html", built_in.replace("{{ body }}", "«{{ body }}»")).build();
    assert_eq!(text(&prose(&site, "cases/a/")), "«msg chat:1»");
}

#[test]
fn pages_hold_their_previews_only_for_a_theme_that_uses_them() {
    let base = include_str!("../../templates/base.html");
    let citation = include_str!("../../templates/components/citation.html");
    for (path, content, count) in [
        ("templates/base.html", base.replace("archive.json</a>", "Data</a>"), 0),
        ("templates/base.html", base.replace("has_citations", "previews"), 1),
        ("templates/components/citation.html", citation.replace("{{ body }}", "«{{ body }}»"), 0),
        ("templates/components/citation.html", citation.replace("Open {{ preview", "See {{ preview"), 1),
        ("templates/base.html", base.replace("evidence.js", "preview.js"), 1),
        ("templates/messages.html", "Ours".into(), 1),
        ("static/landing.js", String::new(), 1),
    ] {
        let site = with_case();
        site.write(path, content).build();
        assert_eq!(site.page("cases/a/").matches("<template id=\"preview-").count(), count, "{path}");
    }
}

#[test]
fn a_stylesheet_replaces_the_built_in_one() {
    let site = with_case();
    site.write("static/style.css", "p { color: teal }").build();
    let sheet = links("cases/a/", &site.page("cases/a/")).into_iter().find(|url| url.ends_with(".css"));
    assert_eq!(site.read(&format!("public/{}", sheet.unwrap())), "p { color: teal }");
}

#[test]
fn other_static_files_are_copied_as_they_are() {
    let site = with_case();
    site.write("static/files/a.bin", [0, 255, 13, 10]).build();
    assert_eq!(site.output()["files/a.bin"], [0, 255, 13, 10]);
}

#[test]
fn a_broken_template_is_one_error_with_its_place() {
    for broken in ["\n{% if %}", "\n{{ nope.x }}"] {
        let site = with_case();
        site.write("content/cases/b.md", "Text.").write("templates/case.html", broken);
        for command in ["check", "build"] {
            assert_eq!(
                site.run(&[command]).exits(1).says("templates/case.html:2:").codes(),
                ["template-error"]
            );
        }
    }
}

#[test]
fn a_misspelt_name_is_reported_where_it_is_written() {
    for (broken, place, said) in [
        ("{# é #}\n{% extends \"bsae.html\" %}", "2:13", "did you mean `base.html`?"),
        ("{# é #}\n{% extends \"case.html\" %}", "2:13", "cannot build on"),
        ("é\né {{ case.title | uper }}", "2:19", "unknown filter `uper`"),
        ("é\n{% include \"hmoe.html\" %}", "2:13", "did you mean `home.html`?"),
        ("{% extends \"base.html\" %}\n{% block contnet %}{% endblock %}", "2:10", "block `contnet`"),
    ] {
        let run = with_case().write("templates/case.html", broken).run(&["check"]).exits(1);
        assert_eq!(run.says(&format!("templates/case.html:{place}")).says(said).codes(), ["template-error"]);
    }
}
