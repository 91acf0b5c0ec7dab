"""The findings of a build, read from the tables that its chapters saved."""

import pandas as pd

from ancestra.book.folder import BuildFolder
from ancestra.book.parameters import chapter_names, notebook_cells

SUMMARIES = ("reproduction", "index")  # the chapters that read the others' tables, in running order
# How a chapter's saved size starts if it is small, and how the findings that are cautions start.
QUICK = "a quick run"
DEPARTS = "This run departs from the default design"
SMALLER = "This cohort and its allele counts are smaller than the paper's"


def title_of(chapter: str) -> str:
    first_cell = notebook_cells(chapter)[0]
    return "".join(first_cell["source"]).splitlines()[0].removeprefix("# ")


def saved(folder: BuildFolder, chapter: str, table: str) -> pd.DataFrame | None:
    path = folder.results(chapter) / f"{table}.tsv"
    if not path.exists():
        return None
    return pd.read_csv(path, sep="\t", dtype={"kind": str}, keep_default_na=False, na_values="#NA")


def is_quick(folder: BuildFolder, chapter: str) -> bool:
    findings = saved(folder, chapter, "findings")
    return findings is not None and findings["size"][0].startswith(QUICK)


def cautions(findings: pd.DataFrame) -> list[str]:
    return [text for text in findings.finding if text.startswith((DEPARTS, SMALLER))]


def link(chapter: str) -> str:
    return f'<a href="{chapter}.html">{title_of(chapter)}</a>'


def findings(folder: BuildFolder) -> str:
    """Markdown with each chapter's headlines and cautions, or the command that would give them."""
    parts = []
    for chapter in chapter_names()[1:]:
        heading = f"**{link(chapter)}**"
        table, headlines = (saved(folder, chapter, name) for name in ("findings", "headlines"))
        if table is None or headlines is None:
            parts.append(f"{heading} is absent. `ancestra book --chapter {chapter}` adds it.")
            continue
        size = f" ({QUICK})" * is_quick(folder, chapter)
        parts.append(" ".join([f"{heading}{size}<br>", *headlines.finding, *cautions(table)]))
    return "\n\n".join(parts)
