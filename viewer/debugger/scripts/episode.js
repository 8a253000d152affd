// The open episode: loads it, gives each run a panel, and moves through its steps.

// The open `row`, the episodes that it had when it was opened, and a promise that it is `loaded`.
let opened = { loaded: Promise.resolve() };
// One for each run whose steps have been loaded: its `root` element, `run`, `entry`, `record` and `positions`.
let panels = [];
let currentPosition = 0;
// When the reader last moved to another step, by `performance.now`.
let lastMoveTime = -Infinity;

// Shows a row's episodes. A served row is opened again when its partner arrives.
function openRow(row) {
  const episodes = runs.map((run) => row.entries[run.index]?.number ?? isListed(run)).join();
  if (opened.row === row && opened.episodes === episodes) {
    if (panels.length && wantedPosition() !== currentPosition) showPosition();
    return;
  }
  const previous = opened;
  const opening = { row, episodes };
  opened = opening;
  panels = [];
  showTitle(row);
  scrollListTo(row);
  $("main").ariaBusy = "true";
  $("#runs").inert = true; // The last episode's panels stay, greyed, until these are ready.
  // One episode is fetched at a time, so that holding a key down leaves the server no backlog.
  opening.loaded = previous.loaded.then(() => loadPanels(opening));
}

function closeRow(message) {
  opened = { loaded: opened.loaded };
  panels = [];
  setText($("#about"), "");
  setText($("#instruction"), message);
  $("#runs").replaceChildren();
  $("main").ariaBusy = "false";
  showComparison(panels);
  showPosition();
}

function showTitle(row) {
  const entry = firstEntry(row);
  const about = [`Episode ${entry.number}`, entry.world, entry.task, entry.split];
  if (!row.entries[0]) about[0] += ` of ${runs[1].letter}`;
  if (entry.try > 1) about.push(`try ${entry.try}`);
  $("#about").textContent = about.join(" · ");
  $("#instruction").textContent = entry.instruction;
}

// Shows the steps, and from a server then a picture and the distances. It stops if another row is opened.
async function loadPanels(opening) {
  if (opened !== opening) return;
  const allPanels = runs.map((run) => ({ run, entry: opening.row.entries[run.index] }));
  await Promise.all(allPanels.filter(({ entry }) => entry).map(loadSteps));
  if (opened !== opening) return;
  buildPanels(allPanels);
  showPosition();
  if (isServed) {
    await Promise.all(allPanels.map((panel) => panel.drawing));
    for (const panel of allPanels) await loadDistances(panel);
  }
  if (opened === opening) $("main").ariaBusy = "false";
}

async function loadSteps(panel) {
  try {
    panel.record = await loadRecord(panel.run.index, panel.entry.number);
  } catch (error) {
    panel.problem = error.message;
  }
}

// The server works a little at each request, so that pictures can be drawn in between.
async function loadDistances(panel) {
  try {
    while (panels.includes(panel) && !panel.record.end) {
      Object.assign(panel.record, await askServer("distances", { run: panel.run.index, episode: panel.entry.number }));
    }
  } catch (error) {
    $(".chart", panel.root).append(element("p", "notice", error.message));
  }
  if (!panels.includes(panel)) return;
  showLegend(panel);
  showPosition();
}

function buildPanels(allPanels) {
  panels = allPanels.filter((panel) => panel.record);
  lineUp(panels);
  for (const panel of panels) buildPanel(panel);
  $("#runs").replaceChildren(...allPanels.map((panel) => panel.root ?? emptyPanel(panel)));
  $("#runs").inert = false;
  showComparison(panels);
}

function buildPanel(panel) {
  const root = $("#panel").content.firstElementChild.cloneNode(true);
  panel.root = root;
  showFinding(panel);
  showLegend(panel);

  const timeline = $(".timeline", root);
  const scrub = ({ buttons, offsetX }) => {
    if (buttons) goToPosition(Math.floor((offsetX / timeline.clientWidth) * (lastPosition() + 1)));
  };
  timeline.onpointerdown = scrub;
  timeline.onpointermove = scrub;

  $(".state", root).onclick = () => {
    if (!$(".state canvas", root)) return;
    root.classList.toggle("large");
    showPosition();
  };
}

// The panel of a run that lacks the episode, or whose steps could not be loaded.
function emptyPanel({ run, entry, problem }) {
  if (entry) {
    const heading = findingHeading(run, entry, entry.cause);
    return element("article", "", element("section", "card finding", heading, element("p", "", problem)));
  }
  const tried = firstEntry(opened.row).try;
  let text = tried > 1 ? `This run has no try ${tried} at this scenario.` : "This run has no such episode.";
  if (!isListed(run)) text = "Looking for the same scenario in this run…";
  return element("article", "", element("section", "card", element("div", "heading", runLetter(run), text)));
}

// Moving through the episode. comparison.js says what a position is.

function lastPosition() {
  return Math.max(0, ...panels.map(({ positions }) => positions.at(-1)));
}

// The place's step. Without one it is where the runs part, or else the step of the cause.
function wantedPosition() {
  if (/^\d+$/.test(place.step)) return Math.min(Number(place.step), lastPosition());
  const parting = panels.length > 1 ? partingPosition(panels) : null;
  return parting ?? panels[0]?.positions[panels[0].record.finding.step] ?? 0;
}

function goToPosition(position) {
  if (!panels.length) return;
  lastMoveTime = performance.now();
  amendPlace({ step: Math.max(0, Math.min(position, lastPosition())) });
  showPosition();
}

function showPosition() {
  currentPosition = wantedPosition();
  const last = lastPosition();
  let label = haveOneView(panels) ? `Step ${currentPosition} of 0–${last - 1}` : describePosition(panels, currentPosition);
  if (currentPosition === last) label = "The end";
  $("#position").textContent = label;
  $("#steps").hidden = !panels.length;
  $("#previous-blamed").disabled = blamedPosition(-1) === undefined;
  $("#next-blamed").disabled = blamedPosition(1) === undefined;
  for (const panel of panels) {
    const moment = momentAt(panel, currentPosition);
    showTimeline(panel, moment, last + 1);
    showStep(panel, moment);
    showPictures(panel, moment);
    showNotes(panel, moment);
    showGraph(panel, moment);
  }
}

// The nearest blamed step of either run, ahead (1) or behind (-1). The step of the cause counts as blamed.
function blamedPosition(direction) {
  const blamed = panels.flatMap(({ record, positions }) =>
    positions.filter((_, step) => step === record.finding.step || BLAMED_VERDICTS.includes(record.judgements[step]?.verdict)),
  );
  const ahead = blamed.filter((position) => (position - currentPosition) * direction > 0);
  return ahead.sort((a, b) => (a - b) * direction)[0];
}

function goToBlamedStep(direction) {
  goToPosition(blamedPosition(direction) ?? currentPosition);
}
