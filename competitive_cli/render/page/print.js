// Paper cannot unfold or scroll: every section is opened, and a wide table is continued below.

// print.css sets the type so that any paper is at least this wide. All widths here are in ems.
const PAPER_WIDTH = 60;
const CELL_PADDING = 1.2;
const INSET = 1;

const isHeading = (row) => row.classList.contains("heading");

// For each column, its width with long texts wrapped, and with every text on one line.
function columnWidths(table) {
  const columns = [];
  for (const row of [...table.rows].filter((row) => !isHeading(row))) {
    [...row.cells].forEach((cell, at) => {
      const text = cell.textContent.trim();
      const padding = CELL_PADDING + (cell.classList.contains("inset") ? INSET : 0);
      const column = (columns[at] ??= { at, wrapped: 0, unwrapped: 0 });
      column.wrapped = Math.max(column.wrapped, narrowestWidth(text) + padding);
      column.unwrapped = Math.max(column.unwrapped, textWidth(text) + padding);
    });
  }
  return columns;
}

const wrappedWidth = (columns) => sum(columns.map(({ wrapped }) => wrapped));

// Runs of columns that fit the paper, each led by the column that names the rows.
function columnGroups([names, ...others]) {
  const groups = [[names]];
  for (const column of others) {
    if (wrappedWidth([...groups.at(-1), column]) > PAPER_WIDTH) groups.push([names]);
    groups.at(-1).push(column);
  }
  return groups;
}

// The columns that wrap share what is left of the paper.
function fittedWidths(columns) {
  const wanted = sum(columns.map(({ wrapped, unwrapped }) => unwrapped - wrapped));
  const granted = Math.min(1, (PAPER_WIDTH - wrappedWidth(columns)) / (wanted || 1));
  return columns.map(({ wrapped, unwrapped }) => wrapped + granted * (unwrapped - wrapped));
}

function tablePart(table, columns) {
  const copyRow = (row) => {
    const copy = row.cloneNode(isHeading(row));
    if (isHeading(row)) copy.cells[0].colSpan = columns.length;
    else copy.append(...columns.map(({ at }) => row.cells[at]?.cloneNode(true) ?? element("td")));
    return copy;
  };
  const widths = fittedWidths(columns);
  const cols = widths.map((width) => styled(element("col"), "width", `${(100 * width) / sum(widths)}%`));
  const groups = [...table.children].map((group) => element(group.localName, {}, ...[...group.rows].map(copyRow)));
  const part = element("table", {}, element("colgroup", {}, ...cols), ...groups);
  return styled(part, "width", `min(100%, ${sum(widths)}em)`);
}

function forPaper(table) {
  const parts = columnGroups(columnWidths(table)).map((columns) => tablePart(table, columns));
  if (parts.length > 1) {
    parts.forEach((part, at) => part.createCaption().append(`Part ${at + 1} of ${parts.length}`));
  }
  return element("div", { className: "for-paper" }, ...parts);
}

function restoreAfterPrint() {
  for (const copy of document.querySelectorAll(".for-paper")) copy.remove();
  for (const section of document.querySelectorAll(".opened-for-paper")) {
    section.open = false;
    section.classList.remove("opened-for-paper");
  }
}

addEventListener("afterprint", restoreAfterPrint);
addEventListener("beforeprint", () => {
  // A preview may announce itself more than once.
  restoreAfterPrint();
  for (const section of document.querySelectorAll("details:not([open])")) {
    section.open = true;
    section.classList.add("opened-for-paper");
  }
  for (const table of document.querySelectorAll(".table-box > table:has(tr)")) table.parentNode.before(forPaper(table));
});
