"""The manual's page and the example notebook run."""

import re

import nbclient
import nbformat


def test_the_pages_code_runs(root):
    blocks = re.findall(r"```python\n(.*?)```", (root / "docs/python.md").read_text(), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})


def test_the_notebook_runs_and_shows_conclusions_with_charts(root):
    notebook = nbformat.read(root / "crates/python/examples/your-filter.ipynb", as_version=4)
    nbclient.NotebookClient(notebook).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    pages = [output.get("data", {}).get("text/html", "") for output in outputs]
    assert any("key-pattern" in page and "<img" in page for page in pages)
    assert any("<table" in page for page in pages)
