//! A document as Markdown, for a git host.

use bloomlab_results::GENERATED_MARK;
use html_escape::encode_text;

use super::{Block, Document, Span, Table, url_segment};
use crate::prose::one_line;

/// Git hosts stop rendering long pages, and nobody scrolls through more.
const MAX_ROWS: usize = 200;

/// A longer table starts folded, so that what follows it can be found.
const MAX_UNFOLDED_ROWS: usize = 40;

pub fn write(document: &Document) -> String {
    let mut parts = vec![format!("{GENERATED_MARK}\n# {}", escape(&document.title))];
    parts.extend(document.has_index.then(|| "[All reports](../README.md)".into()));
    parts.extend(document.blocks.iter().map(block));
    parts.join("\n\n") + "\n"
}

pub fn block(block: &Block) -> String {
    match block {
        Block::Heading(text) => format!("## {}", escape(text)),
        Block::Lead(text) => line(&[Span::Text(text.clone())]),
        Block::Paragraph(spans) => line(spans),
        Block::Callout(_, spans) => format!("> {}", line(spans)),
        Block::List(items) => {
            items.iter().map(|item| format!("- {}", line(item))).collect::<Vec<_>>().join("\n")
        }
        // The command is one line that starts with a word, so it cannot close the fence.
        Block::Command(command) => format!("```sh\n{command}\n```"),
        // Indented, so that there is no fence for a line to close.
        Block::Listing(code) => {
            let indented = |line| format!("    {}", one_line(line)).trim_end().to_owned();
            code.lines().map(indented).collect::<Vec<_>>().join("\n")
        }
        Block::Figure(figure) => format!("![{}]({}.svg)", escape(&figure.description), figure.stem),
        Block::Table(content) => table(content),
    }
}

fn line(spans: &[Span]) -> String {
    let text: String = spans.iter().map(span).collect();
    let text = text.trim();
    // At the start of a line, "- ", "= " and "1. " would open a block of their own.
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let opens_block = match digits {
        "" => rest.starts_with(['-', '+', '=']),
        _ => rest.starts_with(['.', ')']),
    };
    if opens_block { format!("{digits}\\{rest}") } else { text.into() }
}

fn span(span: &Span) -> String {
    match span {
        Span::Text(text) => escape(text),
        Span::Strong(text) => format!("**{}**", escape(text).trim()),
        Span::Code(code) => format!("`{code}`"),
        Span::FileLink(text, name) => format!("[{text}]({})", url_segment(name)),
        Span::RowLink(n) => format!("[row {n}](#row-{n})"),
        Span::ReportLink { title, folder } => {
            format!("**[{}]({}/README.md)**", escape(title), url_segment(folder))
        }
    }
}

fn table(table: &Table) -> String {
    let row = |first: String, cells: Vec<String>| {
        let first = if table.source.is_some() { format!("| {first} ") } else { String::new() };
        format!("{first}| {} |", cells.join(" | "))
    };
    let rule = |numeric| if numeric { "--:" } else { "---" }.to_string();
    let mut lines = vec![
        row("Row".into(), table.headings.iter().map(|text| escape(text)).collect()),
        row(rule(true), table.numeric_columns().into_iter().map(rule).collect()),
    ];
    let (rows, note) = table.shown(MAX_ROWS);
    for (number, shown) in &rows {
        lines.push(row(
            format!(r#"<a id="row-{number}"></a>{number}"#),
            shown.cells.iter().map(|cell| escape(&cell.text)).collect(),
        ));
    }
    let mut text = lines.join("\n");
    if rows.len() > MAX_UNFOLDED_ROWS {
        text = format!("<details>\n<summary>Show the table</summary>\n\n{text}\n\n</details>");
    }
    note.into_iter().chain([text]).collect::<Vec<_>>().join("\n\n")
}

fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in encode_text(&one_line(text)).chars() {
        match c {
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}
