"""Slow, plain readers of the drafts. Each raises ValueError for text that has no clear meaning."""

import math
import re
from itertools import groupby, pairwise
from os.path import normpath

from ancestra.core.variants import chromosome_name
from tests.stress.drafts import PEOPLE, Draft

NUMBER = r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?"
MISSING = {"", ".", "NA", "N/A", "#NA", "#N/A", "NAN", "NULL"}
MISSING_IN_STUDIES = MISSING | {"-NAN", "INF", "-INF", "NONE", "-", "---"}
KEYS = ("AN1", "AN2")


def require(condition: object) -> None:
    if not condition:
        raise ValueError("the text is malformed")


def number(cell: str, missing: set[str] = MISSING) -> float:
    if cell.upper() in missing:
        return math.nan
    require(re.fullmatch(NUMBER, cell))
    return float(cell)


def whole(cell: str) -> int:
    require(abs(value := number(cell)) < 2**63 and value % 1 == 0)
    return int(value)


def lines(text: str, separator: str, comment: str = "#") -> list[list[str]]:
    """The cells of each line that has any and is no comment."""
    rows = [line for line in text.split("\n") if not re.match(comment, line)]
    cells = [row.split() if separator == " " else row.split(separator) for row in rows]
    return [row for row in cells if any(row)]


def table(text: str, separator: str) -> list[list[str]]:
    """The rows below the header, each filled up to its width."""
    header, *rows = lines(text, separator)
    require(not any(cell for row in rows for cell in row[len(header) :]))
    return [(row + [""] * len(header))[: len(header)] for row in rows]


def metasoft(text: str, draft: Draft) -> list:
    if draft.separator in "\t ":
        text = re.sub(r" *\t *| +", "\t", re.sub(r"(?m)^[ \t]+| +$", "", text))
    rows = lines(text, draft.separator.replace(" ", "\t"), "#(?!N/?A([\t,;]|$))")
    for row in rows:
        while not row[-1]:
            row.pop()
        require(row[0] and len(row) % 2)
    width, result = max(map(len, rows)), []
    for name, *cells in rows:
        values = [*map(number, cells), *[math.nan] * (width - 1 - len(cells))]
        pairs = zip(values[::2], values[1::2], strict=True)
        result.append([name, [[b, se] for b, se in pairs if not math.isnan(b + se)]])
    return result


def study(text: str, draft: Draft) -> list:
    """The rows that can be used."""
    splits = [lines(text, mark, "#(?!N)") for mark in (draft.separator, " ")]
    if draft.separator != "\t":  # tabs count as runs of blanks, if more of the first rows then fit
        splits.pop()
    header, *rows = max(splits, key=lambda x: sum(_fills(row, len(x[0])) for row in x[1:11]))
    rows = [dict(zip(header, x, strict=False)) for x in rows if _fits(x, len(header))]
    columns = ("effect_allele", "other_allele")
    has_digits = any(row.get(x) in ("3", "4") for row in rows for x in columns)
    result = []
    for row in rows:
        beta, error = (number(row[x], MISSING_IN_STUDIES) for x in ("beta", "se"))
        effect, other = (_allele(row.get(x, ""), has_digits) for x in columns)
        name = re.split("[,;]", row["rsid"])[0]
        name, place = name * (name.upper() not in MISSING_IN_STUDIES), _place(row)
        is_sound = 1e-30 <= error <= 1e30 and abs(beta) / 1e5 <= error
        if is_sound and effect and effect != other and (name or place):
            result.append([place, name, effect, other, beta, error])
    return result


def _fills(row: list[str], width: int) -> bool:
    return _fits(row, width) and bool(row[width - 1])


def _fits(row: list[str], width: int) -> bool:
    return len(row) >= width and not any(row[width:])


def _allele(cell: str, has_digits: bool) -> str:
    cell = re.sub("[a-z]", lambda letter: letter[0].upper(), cell)
    if has_digits and cell in ("1", "2", "3", "4"):
        return "ACGT"[int(cell) - 1]
    return "" if cell in MISSING_IN_STUDIES | {"0"} and not cell.startswith("-") else cell


def _place(row: dict[str, str]) -> list[int]:
    name = re.sub("^X$", "23", chromosome_name(re.sub(r"\.0*$", "", row["chromosome"])))
    if row["position"].upper() in MISSING_IN_STUDIES or not (position := whole(row["position"])):
        return []
    return [int(name), position] if re.fullmatch(r"[1-9]\d{0,3}", name) else []


def _records(text: str) -> list[tuple[list[str], list[dict[str, str]]]]:
    """The fixed columns of each line of a VCF, and each sample's fields."""
    header = next(line for line in text.split("\n") if line.startswith("#CHROM")).split("\t")
    rows = lines(re.sub(r"(?m)\t+$", "", text), "\t")
    require(all(len(row) == len(header) for row in rows))
    return [
        (row[:9], [dict(zip(row[8].split(":"), x.split(":"), strict=False)) for x in row[9:]])
        for row in rows
    ]


def vcf(text: str, draft: Draft) -> list:
    result, several = [], r"(?m)^([^\t\n]*\t){4}[^\t\n]*,.*$"
    for (chromosome, position, *site), cells in _records(re.sub(several, "", text)):
        people = []
        for cell in cells:
            call = cell["GT"] if "GT" in cell else _nearest_call(cell.get("DS", ""))
            require(re.fullmatch(r"[01.]([|/][01.])?", call))
            alleles = [-1 if x == "." else int(x) for x in (call[0], call[-1])]
            dosage = number(cell.get("DS", "."), {"."})
            dosage = sum(alleles) if math.isnan(dosage) and min(alleles) >= 0 else dosage
            people.append([alleles, call in ("0/1", "1/0"), dosage])
        result.append([chromosome_name(chromosome), int(position), *site[:3], people])
    return result


def _nearest_call(cell: str) -> str:
    dosage, calls = number(cell, {"."}), ["0/0", "0/1", "1/1"]
    return next((call for n, call in enumerate(calls) if abs(dosage - n) <= 0.100001), "./.")


def flare(text: str, draft: Draft) -> list:
    """The markers at which a chromosome starts or someone changes."""
    rows = [
        [chromosome_name(x[0]), int(x[1]), [whole(c.get(k, "")) for c in cells for k in KEYS]]
        for x, cells in _records(text)
    ]
    _require_order([[name, position, position] for name, position, _ in rows])
    return [next(run) for _, run in groupby(rows, lambda row: (row[0], row[2]))]


def msp(text: str, draft: Draft) -> list:
    rows = lines(text, " ")
    require(all(len(row) == 6 + 2 * len(PEOPLE) for row in rows))
    result = [[chromosome_name(x[0]), whole(x[1]), whole(x[2]), [*map(whole, x[6:])]] for x in rows]
    _require_order(result)
    return result


def _require_order(windows: list[list]) -> None:
    names = [name for name, _ in groupby(window[0] for window in windows)]
    require(len(names) == len(set(names)) and all(0 <= x[1] <= x[2] for x in windows))
    require(all(a[0] != b[0] or a[2] <= b[1] for a, b in pairwise(windows)))


def kinship(text: str, draft: Draft) -> list:
    rows, n = lines(text, " ", "%"), len(PEOPLE)
    if draft.name == "x.rel":
        require(len(rows) == n and all(len(x) in (i + 1, n) for i, x in enumerate(rows)))
        entries = {(i, j): row[j] for i, row in enumerate(rows) for j in range(i + 1)}
    else:
        rows, base = rows[draft.name == "x.mtx" :], draft.name != "x.grm.sp"
        require(all(len(row) == 3 + (draft.name == "x.grm") for row in rows))
        entries = {(whole(row[0]) - base, whole(row[1]) - base): row[-1] for row in rows}
        require(len(entries) == len(rows) and all(0 <= i < n for x in entries for i in x))
    matrix = [[0.0] * n for _ in range(n)]
    for (i, j), cell in entries.items():
        matrix[i][j] = matrix[j][i] = number(cell)
        require(math.isfinite(matrix[i][j]) and number(entries.get((j, i), cell)) == matrix[i][j])
    return matrix


def bim(text: str, draft: Draft) -> list:
    rows = lines(text, " ")
    require(len(rows) == len(draft.rows) and all(len(row) == 6 for row in rows))
    return [[chromosome_name(x[0]), int(x[3]), x[1], x[5], x[4]] for x in rows if "," not in x[4]]


def fam(text: str, draft: Draft) -> list:
    rows = lines(text, " ")
    require(all(len(row) >= 2 for row in rows))
    return [row[1] for row in rows]


def _decimal(cell: str) -> float:
    return number(cell.replace(",", "."))


def phenotypes(text: str, draft: Draft) -> list:
    rows = table(text, draft.separator)
    require(len({row[0] for row in rows}) == len(rows))
    return [[x, *(math.nan if y == -9 else y for y in map(_decimal, cells))] for x, *cells in rows]


def genetic_map(text: str, draft: Draft) -> list:
    rows = table(text, draft.separator)
    return sorted([chromosome_name(x), whole(bp), _decimal(cm)] for x, bp, cm in rows)


def sheet(text: str, draft: Draft) -> list:
    rows = table(text, draft.separator)
    require(len({row[0] for row in rows}) == len(rows))
    empty = MISSING - {".", "NULL"}
    rows = [[*row[:2], *(x * (x.upper() not in empty) for x in row[2:])] for row in rows]
    return [[name, cluster, file and normpath(file), _size(n)] for name, cluster, file, n in rows]


def _size(cell: str) -> float | str:
    is_number = re.fullmatch(NUMBER, cell.replace(",", ".")) and abs(_decimal(cell)) < 1e150
    return _decimal(cell) if is_number else cell


def design(text: str, draft: Draft) -> list:
    result = []
    for population, n, frequency, effect, ratio in table(text, draft.separator):
        cases, controls = map(int, ratio.split(":"))
        numbers = whole(n), _decimal(frequency), _decimal(effect), cases / (cases + controls)
        result.append([population, *numbers])
    return result
