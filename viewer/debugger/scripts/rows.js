// The runs, and the rows of the list. entries.py says what an episode's entry holds.
//
// A row's `entries` has an item for each run, which is undefined if that run lacks the episode.

// What an episode has for a cause if the server could not work one out.
const UNREADABLE = "unreadable";

const runs = pageData.runNames.map((name, index) => ({
  index,
  name,
  letter: "AB"[index],
  rowsByNumber: new Map(),
  // For a served run: how many of its `total` episodes have been listed, and why some could not be read.
  listed: 0,
  total: isServed ? null : 0,
  problems: new Map(),
}));
const isComparison = runs.length > 1;

const rows = [];
const rowsByPair = new Map();

// Adds an episode to the list, or replaces its entry by a newer one.
function addEntry(run, entry) {
  let row = run.rowsByNumber.get(entry.number);
  if (entry.problem) {
    run.problems.set(entry.number, entry.problem);
    if (row) row.entries[run.index] = { ...row.entries[run.index], cause: UNREADABLE };
    return;
  }
  if (isComparison) row ??= rowsByPair.get(entry.pair);
  if (!row) {
    row = { entries: runs.map(() => undefined) };
    rows.push(row);
    rowsByPair.set(entry.pair, row);
  }
  row.entries[run.index] = entry;
  run.rowsByNumber.set(entry.number, row);
}

// Puts the rows in the first run's order, followed by those that only the second run has.
function sortRows() {
  const lacksFirstRun = (row) => Number(!row.entries[0]);
  rows.sort((a, b) => lacksFirstRun(a) - lacksFirstRun(b) || firstEntry(a).number - firstEntry(b).number);
}

// Partners share their scenario and their try, so either entry tells those.
function firstEntry(row) {
  return row.entries[0] ?? row.entries[1];
}

function entriesOf(run, someRows) {
  return someRows.map((row) => row.entries[run.index]).filter(Boolean);
}

function isListed(run) {
  return run.listed === run.total;
}

function isWon(entry) {
  return entry.outcome === "success";
}

function runLetter(run) {
  return element("span", "letter", run.letter);
}

// The changes to the place that open a row, or none, at the step that matters most.
function placeOfRow(row) {
  const [first, second] = row?.entries ?? [];
  return { episode: first?.number ?? "", other: first ? "" : (second?.number ?? ""), step: "" };
}

// The `run` and `number` of the episode that the place names, or null if it names none.
function episodeInPlace() {
  if (place.episode) return { run: runs[0], number: Number(place.episode) };
  if (place.other) return { run: runs.at(-1), number: Number(place.other) };
  return null;
}

function rowInPlace() {
  const wanted = episodeInPlace();
  return wanted?.run.rowsByNumber.get(wanted.number);
}
