//! Charts, Markdown and HTML from bloomlab's results.
