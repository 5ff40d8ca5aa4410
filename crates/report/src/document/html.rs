//! A document as one HTML file that needs no other.

use bloomlab_results::GENERATED_MARK;

use super::{Block, Cell, Document, Figure, Span, Table, Tone, url_segment};
use crate::prose::one_line;

const STYLE: &str = include_str!("../../assets/report.css");
const SCRIPT: &str = include_str!("../../assets/table.js");

/// Browsers take seconds to sort more.
const MAX_ROWS: usize = 5000;

pub fn write(document: &Document) -> String {
    let title = escape(&document.title);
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
<h1>{title}</h1>
{body}</main>
<script>
{SCRIPT}</script>
</body>
</html>
"#
    )
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading(text) => format!("<h2>{}</h2>", escape(text)),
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
        Block::Command(command) => format!("<pre><code>{}</code></pre>", escape(command)),
        Block::Figure(Figure { stem, description, svg, .. }) => format!(
            r#"<figure id="{stem}"><div role="img" aria-label="{}">{svg}</div>
<figcaption><a href="{stem}.svg">SVG</a> · <a href="{stem}.png">PNG</a></figcaption></figure>"#,
            escape(description)
        ),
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
    html += match table.is_results {
        true => {
            r#"<div class="scroll wide"><table id="results"><thead><tr><th class="number">Row</th>"#
        }
        false => r#"<div class="scroll"><table><thead><tr>"#,
    };
    let numeric = table.numeric_columns();
    for (heading, &numeric) in table.headings.iter().zip(&numeric) {
        let class = if numeric { r#" class="number""# } else { "" };
        html += &format!("<th{class}>{}</th>", escape(heading));
    }
    html += "</tr></thead><tbody>\n";
    for (n, row) in rows {
        html += &match table.is_results {
            true => {
                format!(r##"<tr id="row-{n}"><td data-n="{n}"><a href="#row-{n}">{n}</a></td>"##)
            }
            false => "<tr>".into(),
        };
        html.extend(row.cells.iter().zip(numeric.iter().copied()).map(cell));
        html += "</tr>\n";
    }
    html + "</tbody></table></div>"
}

fn cell((cell, numeric): (&Cell, bool)) -> String {
    let number = cell.number.map(|x| format!(r#" data-n="{x:.5e}""#)).unwrap_or_default();
    // A dash among numbers lines up with them.
    let dash = (numeric && cell.number.is_none() && !cell.text.is_empty()).then_some("number");
    let class = cell.class.or(dash).map(|class| format!(r#" class="{class}""#)).unwrap_or_default();
    format!("<td{number}{class}>{}</td>", escape(&cell.text))
}

fn escape(text: &str) -> String {
    one_line(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
