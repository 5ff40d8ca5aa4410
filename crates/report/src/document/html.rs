//! A document as one HTML file that needs no other.

use bloomlab_results::GENERATED_MARK;
use html_escape::encode_double_quoted_attribute;
use itertools::Itertools;

use super::{Block, Cell, Document, Figure, Span, Table, Tone, url_segment};
use crate::prose::one_line;

const STYLE: &str = include_str!("../../assets/report.css");
const SCRIPT: &str = include_str!("../../assets/table.js");

/// Browsers take seconds to sort more.
const MAX_ROWS: usize = 5000;

pub fn write(document: &Document) -> String {
    let title = escape(&document.title);
    let navigation = navigation(document);
    let body: String = document.blocks.iter().map(|part| block(part) + "\n").collect();
    format!(
        r#"<!DOCTYPE html>
{GENERATED_MARK}
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
{STYLE}</style>
</head>
<body>
<main>
<nav>{navigation}</nav>
<h1>{title}</h1>
{body}</main>
<script type="module">
{SCRIPT}</script>
</body>
</html>
"#
    )
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading(text) => format!(r#"<h2 id="{}">{}</h2>"#, slug(text), anchor(text)),
        Block::Lead(text) => format!(r#"<p class="lead">{}</p>"#, escape(text)),
        Block::Paragraph(spans) => format!("<p>{}</p>", line(spans)),
        Block::Callout(tone, spans) => {
            let class = match tone {
                Tone::Warning => "warning",
                Tone::Advice => "advice",
                Tone::Citation => "citation",
            };
            format!(r#"<p class="callout {class}">{}</p>"#, line(spans))
        }
        Block::List(items) => {
            let items: String =
                items.iter().map(|item| format!("<li>{}</li>\n", line(item))).collect();
            format!("<ul>\n{items}</ul>")
        }
        Block::Command(code) | Block::Listing(code) => {
            format!("<pre><code>{}</code></pre>", code.lines().map(escape).join("\n"))
        }
        Block::Figure(chart) => figure(chart),
        Block::Table(content) => table(content),
    }
}

fn line(spans: &[Span]) -> String {
    let span = |span: &Span| match span {
        Span::Text(text) => escape(text),
        Span::Strong(text) => format!("<strong>{}</strong>", escape(text)),
        Span::Code(code) => format!("<code>{}</code>", escape(code)),
        Span::FileLink(text, name) => format!(r#"<a href="{}">{text}</a>"#, url_segment(name)),
        Span::RowLink(n) => format!(r##"<a href="#row-{n}">row {n}</a>"##),
        Span::ReportLink { title, folder } => {
            format!(
                r#"<a class="report" href="{}/index.html">{}</a>"#,
                url_segment(folder),
                escape(title)
            )
        }
    };
    spans.iter().map(span).collect()
}

fn table(table: &Table) -> String {
    let (rows, note) = table.shown(MAX_ROWS);
    let mut html = note.map(|note| format!("<p>{note}</p>\n")).unwrap_or_default();
    html += &match &table.source {
        Some(source) => format!(
            r#"<div class="scroll wide"><table data-source="{}"><thead><tr><th data-key="row" class="number">Row</th>"#,
            escape(source)
        ),
        None => r#"<div class="scroll"><table><thead><tr>"#.into(),
    };
    let numeric = table.numeric_columns();
    for (heading, &numeric) in table.headings.iter().zip(&numeric) {
        let class = if numeric { r#" class="number""# } else { "" };
        html += &format!(r#"<th data-key="{}"{class}>{}</th>"#, slug(heading), escape(heading));
    }
    html += "</tr></thead><tbody>\n";
    for (n, row) in rows {
        html += &match table.source {
            Some(_) => format!(
                r##"<tr id="row-{n}" data-cite="{}"><td data-n="{n}"><a href="#row-{n}">{n}</a></td>"##,
                escape(&row.citation)
            ),
            None => "<tr>".into(),
        };
        html.extend(row.cells.iter().zip(numeric.iter().copied()).map(cell));
        html += "</tr>\n";
    }
    html + "</tbody></table></div>"
}

fn cell((cell, numeric): (&Cell, bool)) -> String {
    let number = cell.number.map(|x| format!(r#" data-n="{x:e}""#)).unwrap_or_default();
    // A dash among numbers lines up with them.
    let dash = (numeric && cell.number.is_none() && !cell.text.is_empty()).then_some("number");
    let class = cell.class.or(dash).map(|class| format!(r#" class="{class}""#)).unwrap_or_default();
    format!("<td{number}{class}>{}</td>", escape(&cell.text))
}

/// The chart twice, for the style sheet to choose by the width of the screen.
fn figure(Figure { stem, description, svg, narrow_svg, .. }: &Figure) -> String {
    let view = |class, svg: &str| {
        // A chart's own file links to this page by name. Users' text in it holds no "<".
        let svg = svg.replace(r#"<a href="index.html#"#, r##"<a href="#"##);
        format!(
            r#"<div class="{class}" role="img" aria-label="{}">{svg}</div>"#,
            escape(description)
        )
    };
    format!(
        r##"<figure id="{stem}">{}{}
<figcaption><a href="#{stem}">Link</a> · <a href="{stem}.svg">SVG</a> · <a href="{stem}.png">PNG</a></figcaption></figure>"##,
        view("slide", svg),
        view("phone", narrow_svg)
    )
}

/// Links to the index and to each section.
fn navigation(document: &Document) -> String {
    let index = document.has_index.then(|| r#"<a href="../index.html">← All reports</a>"#.into());
    let sections = document.blocks.iter().filter_map(|block| match block {
        Block::Heading(text) => Some(anchor(text)),
        _ => None,
    });
    index.into_iter().chain(sections).join(" ")
}

fn anchor(heading: &str) -> String {
    format!(r##"<a href="#{}">{}</a>"##, slug(heading), escape(heading))
}

/// A heading as a name for use in a URL.
fn slug(heading: &str) -> String {
    let words = heading.split(|c: char| !c.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty()).join("-").to_lowercase()
}

fn escape(text: &str) -> String {
    encode_double_quoted_attribute(&one_line(text)).into()
}
