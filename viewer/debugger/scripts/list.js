// The sidebar: each run's score, the chart of causes, and the list of episodes.
//
// A served list changes while it is read, so elements are kept and updated. A click on a replaced one would be lost.

const ROW_HEIGHT = 54;
const SPARE_ROWS = 5;

// The rows that pass the filters.
let visibleRows = [];
const causeLines = new Map();

function showSidebar() {
  const anyCause = rowsOfAnyCause();
  visibleRows = filterByCause(anyCause);
  runs.forEach(showRun);
  showCauses(anyCause);
  showFilters();
  setText($("#count"), `Showing ${withCommas(visibleRows.length)} of ${withCommas(rows.length)}`);
  setText($("#open-list"), `${plural(visibleRows.length, "episode")} and the filters`);
  $("#list > div").style.height = `${visibleRows.length * ROW_HEIGHT}px`;
  showRowsInSight();
}

// As in a report, the score is that of first tries.
function showRun(run) {
  const root = document.querySelectorAll(".run")[run.index];
  const entries = entriesOf(run, rows);
  const firstTries = entries.filter((entry) => entry.try === 1);
  const retries = entries.filter((entry) => entry.try > 1);
  const wins = (some) => `${withCommas(some.filter(isWon).length)} won`;
  let score = `${plural(firstTries.length, "episode")}, ${wins(firstTries)}`;
  if (retries.length) score += `; ${plural(retries.length, "retry", "retries")}, ${wins(retries)}`;
  if (isComparison && runs.every(isListed)) {
    const unmatched = entriesOf(run, rows.filter((row) => !row.entries.every(Boolean))).length;
    if (unmatched) score += `; ${withCommas(unmatched)} only here`;
  }
  setText($(".agent", root), entries[0]?.agent ?? "No episodes yet");
  setText($(".score", root), score);
}

// The chart has a line for each cause, the commonest first, and on it a bar for each run.

function showCauses(someRows) {
  const counts = new Map();
  for (const run of runs) {
    for (const { cause } of entriesOf(run, someRows)) {
      if (cause === null) continue;
      if (!counts.has(cause)) counts.set(cause, runs.map(() => 0));
      counts.get(cause)[run.index] += 1;
    }
  }
  for (const cause of counts.keys()) {
    if (!causeLines.has(cause)) causeLines.set(cause, $("#causes").appendChild(causeLine(cause)));
  }
  for (const [cause, line] of causeLines) {
    line.hidden = !counts.has(cause);
    if (!line.hidden) showCauseLine(line, cause, counts.get(cause), someRows.length);
  }
}

// Clicking a bar filters its run by that cause, or stops doing so.
function causeLine(cause) {
  const bars = runs.map((run) => {
    const name = nameOfRunFilter(run, "cause");
    const toggle = () => setFilters({ [name]: place[name] === cause ? "" : cause });
    const bar = button("", toggle, runLetter(run), element("span", "bar", element("i", "")), element("b", ""));
    bar.title = isComparison ? `${run.letter}: ${cause}` : cause;
    return bar;
  });
  const label = element("span", "", cause);
  label.onclick = bars[0].onclick;
  return element("div", cause === "won" ? "won" : "", label, ...bars);
}

function showCauseLine(line, cause, counts, total) {
  line.style.order = -Math.max(...counts);
  for (const run of runs) {
    const bar = line.querySelectorAll("button")[run.index];
    bar.ariaPressed = place[nameOfRunFilter(run, "cause")] === cause;
    $("i", bar).style.width = `${(100 * counts[run.index]) / total}%`;
    setText($("b", bar), withCommas(counts[run.index]));
  }
}

// The list has buttons only for the rows in sight, since a run may have very many.

function showRowsInSight() {
  const { scrollTop, clientHeight, firstElementChild: sheet } = $("#list");
  const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS);
  const end = Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + SPARE_ROWS;
  const buttons = visibleRows.slice(first, end).map(rowButton);
  for (const child of [...sheet.children]) {
    if (!buttons.includes(child)) child.remove();
  }
  buttons.forEach((wanted, index) => {
    if (sheet.children[index] !== wanted) sheet.insertBefore(wanted, sheet.children[index] ?? null);
  });
  sheet.style.paddingTop = `${first * ROW_HEIGHT}px`;
}

function rowButton(row) {
  const entry = firstEntry(row);
  if (!row.button) {
    const open = () => {
      visit({ ...placeOfRow(row), list: "" });
      showPlace();
    };
    row.button = button("", open, element("span", "", entry.instruction), element("small", ""));
  }
  const facts = [String(entry.number)];
  if (entry.try > 1) facts.push(element("span", "tag plain", `try ${entry.try}`));
  facts.push(...runs.map((run) => outcomeTag(run, row.entries[run.index])));
  if (!isComparison) facts.push(plural(entry.steps, "step"));
  if (entry.detailed) facts.push(" ◉");
  $("small", row.button).replaceChildren(...facts);
  row.button.ariaCurrent = row === rowInPlace() ? "true" : null;
  return row.button;
}

function outcomeTag(run, entry) {
  if (!entry) return element("span", "tag plain", isListed(run) ? `not in ${run.letter}` : "…");
  const tag = causeTag(entry.cause);
  if (isComparison) tag.prepend(`${run.letter} `);
  return tag;
}

function scrollListTo(row) {
  const index = visibleRows.indexOf(row);
  if (index < 0) return;
  const list = $("#list");
  const highest = (index + 1) * ROW_HEIGHT - list.clientHeight;
  list.scrollTop = Math.min(Math.max(list.scrollTop, highest), index * ROW_HEIGHT);
  showRowsInSight();
}
