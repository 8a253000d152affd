// The filters: which rows pass them, and the form that sets them. Their values are part of the place.

// A filter with a `run` looks only at that run's episode. The others look at what partners share.
const MENUS = [
  ...["outcome", "cause"].flatMap((field) =>
    runs.map((run) => ({ name: nameOfRunFilter(run, field), field, run })),
  ),
  ...["split", "task", "world", "domain", "difficulty", "interface", "try"].map((field) => ({ name: field, field })),
];
const FILTER_NAMES = [...MENUS.map(({ name }) => name), "search", "differ"];

const controls = $("#filters").elements;

function nameOfRunFilter(run, field) {
  return run.index === 0 ? field : `other_${field}`;
}

function valueIn(row, { field, run }) {
  const value = (run ? row.entries[run.index] : firstEntry(row))?.[field];
  return String(value ?? "");
}

function wordsOf(text) {
  return text.toLowerCase().split(/\s+/).filter(Boolean);
}

// The rows that pass every filter but those on the causes.
function rowsOfAnyCause() {
  const chosenMenus = MENUS.filter(({ name, field }) => place[name] && field !== "cause");
  const words = wordsOf(place.search ?? "");
  return rows.filter((row) => {
    if (!passesMenus(row, chosenMenus)) return false;
    if (isComparison && place.differ && !hasOneWinner(row)) return false;
    return words.every((word) => firstEntry(row).instruction.toLowerCase().includes(word));
  });
}

function filterByCause(someRows) {
  const chosenMenus = MENUS.filter(({ name, field }) => place[name] && field === "cause");
  return someRows.filter((row) => passesMenus(row, chosenMenus));
}

function passesMenus(row, menus) {
  return menus.every((menu) => valueIn(row, menu) === place[menu.name]);
}

function hasOneWinner({ entries: [first, second] }) {
  return Boolean(first && second) && isWon(first) !== isWon(second);
}

// Changes some filters. The open episode stays open if it still passes them.
function setFilters(changes, move = visit) {
  move(changes);
  if (!filterByCause(rowsOfAnyCause()).includes(rowInPlace())) amendPlace(placeOfRow(null));
  showPlace();
}

function buildFilters() {
  for (const { name, field, run } of MENUS) {
    const whose = run && isComparison ? `${run.letter}: ` : "";
    const select = element("select", "", new Option(whose ? `${whose}any ${field}` : `Any ${field}`, ""));
    select.name = name;
    select.ariaLabel = `${whose}${field}`;
    select.onchange = () => setFilters({ [name]: select.value });
    controls.search.before(select);
  }
  // All the typing of one search is one entry of the history.
  controls.search.oninput = () => setFilters({ search: controls.search.value }, place.search ? amendPlace : visit);
  controls.differ.onchange = () => setFilters({ differ: controls.differ.checked ? 1 : "" });
  controls.differ.parentElement.hidden = !isComparison;
  $("#clear").onclick = () => setFilters(Object.fromEntries(FILTER_NAMES.map((name) => [name, ""])));
  $("#filters").onsubmit = (event) => event.preventDefault();
}

// Makes the form show the place. A menu that has nothing to choose between is hidden.
function showFilters() {
  for (const menu of MENUS) {
    const select = controls[menu.name];
    const chosen = place[menu.name] ?? "";
    const values = new Set(rows.map((row) => valueIn(row, menu)));
    select.hidden = values.size < 2 && !chosen && !menu.run;
    for (const value of values.add(chosen)) addOption(select, menu, value);
    if (select.dataset.chosen !== chosen) select.value = select.dataset.chosen = chosen; // It may be open.
    select.classList.toggle("chosen", Boolean(chosen));
  }
  if (controls.search.value !== (place.search ?? "")) controls.search.value = place.search ?? "";
  controls.differ.checked = Boolean(place.differ);
  $("#clear").hidden = !FILTER_NAMES.some((name) => place[name]);
}

function addOption(select, { field, run }, value) {
  const options = [...select.options];
  if (options.some((option) => option.value === value)) return;
  let label = value;
  if (run && isComparison) label = `${run.letter}: ${value}`;
  if (field === "try" || field === "difficulty") label = `${field} ${value}`;
  const following = options.find((option) => option.value.localeCompare(value, "en", { numeric: true }) > 0);
  select.add(new Option(label, value), following);
}
