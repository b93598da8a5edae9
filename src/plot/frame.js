"use strict";

const collator = new Intl.Collator("en", { numeric: true });

// Cells with no value go last, in either direction.
function sortRows(table, heading) {
  const numeric = heading.classList.contains("number");
  const state = heading.getAttribute("aria-sort");
  const descending = state ? state === "ascending" : numeric;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const rows = Array.from(table.tBodies[0].rows, (row) => {
    const text = row.cells[heading.cellIndex].textContent.trim();
    const value = numeric ? parseFloat(text.replace(/[<,]/g, "").replace("\u2212", "-")) : text;
    return { row, value, absent: numeric ? Number.isNaN(value) : text === "" };
  });
  const order = numeric ? (a, b) => a - b : collator.compare;
  rows.sort((a, b) => a.absent - b.absent || (descending ? -1 : 1) * order(a.value, b.value) || 0);
  table.tBodies[0].replaceChildren(...rows.map(({ row }) => row));
}

for (const table of document.querySelectorAll("table.sortable")) {
  for (const heading of table.tHead.rows[0].cells) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    heading.addEventListener("click", () => sortRows(table, heading));
  }
}

for (const input of document.querySelectorAll("input[data-filter]")) {
  input.addEventListener("input", () => {
    const words = input.value.toLowerCase().split(/\s+/);
    for (const row of document.getElementById(input.dataset.filter).tBodies[0].rows) {
      const text = Array.from(row.cells, (cell) => cell.textContent).join(" ").toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
    }
  });
}
