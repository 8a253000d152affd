// Shows the reader's place, binds the keys and buttons, and starts the page.

function showPlace() {
  document.body.classList.toggle("listing", Boolean(place.list));
  showSidebar();
  const chosen = !episodeInPlace() && mostInterestingRow();
  if (chosen) {
    amendPlace({ ...placeOfRow(chosen), step: place.step ?? "" });
    showRowsInSight();
  }
  const row = rowInPlace();
  if (row) openRow(row);
  else closeRow(whyNoEpisode());
}

// A lost episode if there is one, and best one that the other run won. In a file, it is one that has its pictures.
function mostInterestingRow() {
  const detailed = visibleRows.filter((row) => firstEntry(row).detailed);
  const candidates = detailed.length ? detailed : visibleRows;
  const whole = candidates.filter((row) => row.entries.every(Boolean));
  if (!whole.length) return runs.every(isListed) ? candidates[0] : undefined;
  return whole.find(hasOneWinner) ?? whole.find((row) => !row.entries.every(isWon)) ?? whole[0];
}

function whyNoEpisode() {
  const wanted = episodeInPlace();
  if (wanted?.run.problems.has(wanted.number)) return wanted.run.problems.get(wanted.number);
  if (!runs.every(isListed)) return "Reading the run…";
  if (wanted) return `This page has no episode ${place.episode ?? place.other}.`;
  if (!rows.length) return "Waiting for the run's first episode…";
  const awaitsCause = (run) => place[nameOfRunFilter(run, "cause")] && withoutCause(run, rowsOfAnyCause()).length;
  return runs.some(awaitsCause) ? "Looking for an episode with this cause…" : "No episode passes these filters.";
}

function goToNeighbour(direction, move = visit) {
  const index = visibleRows.indexOf(rowInPlace());
  const neighbour = visibleRows[index < 0 ? 0 : index + direction];
  if (!neighbour) return;
  move(placeOfRow(neighbour));
  showPlace();
}

// A phone shows either the list or the episode.
function showList(isWanted) {
  visit({ list: isWanted ? 1 : "" });
  showPlace();
}

// A key that is held down makes only one entry in the history.
const KEY_ACTIONS = {
  ArrowLeft: () => goToPosition(currentPosition - 1),
  ArrowRight: () => goToPosition(currentPosition + 1),
  Home: () => goToPosition(0),
  End: () => goToPosition(Infinity),
  ArrowUp: ({ repeat }) => goToNeighbour(-1, repeat ? amendPlace : visit),
  ArrowDown: ({ repeat }) => goToNeighbour(1, repeat ? amendPlace : visit),
  n: () => goToBlamedStep(1),
  p: () => goToBlamedStep(-1),
  "/": () => controls.search.focus(),
};

// The keys also work after a menu has been used, and never change it. Space opens a menu, which then has the keys.
function onKey(event) {
  const action = KEY_ACTIONS[event.key] ?? KEY_ACTIONS[event.key.toLowerCase()];
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey || event.isComposing;
  const isTyping = event.target === controls.search && !["ArrowUp", "ArrowDown"].includes(event.key);
  if (!action || hasModifier || isTyping) return;
  event.preventDefault();
  if (event.target.form) event.target.blur();
  action(event);
}

addEventListener("keydown", onKey);
addEventListener("resize", () => {
  showRowsInSight();
  showPosition();
});
$("#back").onclick = KEY_ACTIONS.ArrowLeft;
$("#forward").onclick = KEY_ACTIONS.ArrowRight;
$("#previous-blamed").onclick = KEY_ACTIONS.p;
$("#next-blamed").onclick = KEY_ACTIONS.n;
$("#previous").onclick = KEY_ACTIONS.ArrowUp;
$("#next").onclick = KEY_ACTIONS.ArrowDown;
$("#open-list").onclick = () => showList(true);
$("#close-list").onclick = () => showList(false);
$("#list").onscroll = showRowsInSight;

document.body.classList.toggle("two", isComparison);
buildFilters();
followAddress(showPlace);
if (isServed) {
  followServer();
} else {
  for (const run of runs) pageData.entries[run.index].forEach((entry) => addEntry(run, entry));
  sortRows();
}
showPlace();
