// The debugger's page: a list of episodes, and a panel for each run that shows one step at a time.
// debugger.py and debugger_data.py write the data. What an agent or a scenario wrote is only ever set as text.

const VERDICTS = ["nearer", "exploring", "wasted", "loop", "refused", "fatal", "doomed", "unknown"];
const BLAMED_VERDICTS = ["wasted", "loop", "refused", "fatal"];
const DISTANCE_WORDS = { exact: "exactly", bound: "at most" };
const INK = "#1c2430";
const HIGHLIGHT = "#1c243018";

// In CSS pixels.
const BAR_HEIGHT = 12;
const BLAMED_BAR_HEIGHT = 24;
const CURVE_TOP = 5;
const CURVE_MARGINS = 36;
const HEIGHT_AROUND_PICTURE = 440;
const MIN_PICTURE_HEIGHT = 380;
const SPACE_BELOW_MARKED_ELEMENT = 80;

const $ = (selector, root = document) => root.querySelector(selector);

// `agents` has a name for each run. Each of `episodes` has `runs`, with a summary from each run.
const { agents, episodes } = JSON.parse($("#run").textContent);
const filters = $("#filters").elements;

let visibleEpisodes = episodes;
let currentEpisode;
let currentStep = 0;
// One for each run that has the current episode's steps: its `root` element, its `record` and its `summary`.
let panels = [];

// Small helpers.

function element(tag, className, ...children) {
  const created = document.createElement(tag);
  created.className = className;
  created.append(...children);
  return created;
}

function titled(tag, className, title, ...children) {
  return element(tag, className, element("h3", "", title), ...children);
}

function faintText(...children) {
  return element("p", "faint", ...children);
}

function causeTag({ cause }) {
  return element("span", cause === "won" ? "tag won" : "tag", cause);
}

// Text with a square of a verdict's colour before it.
function swatch(verdict, text) {
  const span = element("span", "swatch", text);
  span.style.setProperty("--colour", `var(--${verdict})`);
  return span;
}

function leftOutNotice(subject) {
  const command = `afield render RUN --episode ${currentEpisode.number} --out episode.html`;
  const text = `${subject} left out of this file. For all of it:`;
  return faintText(text, element("br", ""), element("code", "", command));
}

function blobFromBase64(text) {
  return new Blob([Uint8Array.from(atob(text), (character) => character.charCodeAt(0))]);
}

function withCommas(number) {
  return number.toLocaleString("en");
}

function plural(count, noun) {
  return count === 1 ? `1 ${noun}` : `${withCommas(count)} ${noun}s`;
}

// The list of episodes, and its filters.

// An episode has one task and split, but an outcome and a cause for each run.
function valuesOf(episode, name) {
  if (name in episode) return [episode[name]];
  return episode.runs.map((summary) => summary[name]);
}

function distinctValues(name) {
  return [...new Set(episodes.flatMap((episode) => valuesOf(episode, name)))];
}

// How many episodes had this cause, in each run.
function countsOf(cause) {
  return agents.map((_, run) => episodes.filter((episode) => episode.runs[run].cause === cause).length);
}

function buildSidebar() {
  $("#score").textContent = `${plural(episodes.length, "episode")}, ${countsOf("won").join(" and ")} won`;
  const commonestFirst = distinctValues("cause").sort((a, b) => countsOf(b)[0] - countsOf(a)[0]);
  $("#causes").append(...commonestFirst.map(causeButton));
  for (const select of document.querySelectorAll("#filters select")) {
    select.append(new Option(`Any ${select.name}`, ""));
    for (const value of distinctValues(select.name).sort()) select.append(new Option(value));
  }
  for (const episode of episodes) {
    episode.button = episodeButton(episode);
    $("#list").append(episode.button);
  }
  filters.differ.parentElement.hidden = agents.length < 2;
  document.body.classList.toggle("two", agents.length > 1);
}

// A row of the bar chart of causes. Clicking it filters by that cause, or stops doing so.
function causeButton(cause) {
  const counts = countsOf(cause);
  const bars = counts.map((count) => {
    const bar = element("i", "");
    bar.style.width = `${(100 * count) / episodes.length}%`;
    return bar;
  });
  const button = element(
    "button",
    cause === "won" ? "won" : "",
    element("span", "", cause),
    element("span", "", ...bars),
    element("span", "", counts.join(" · ")),
  );
  button.onclick = () => {
    filters.cause.value = filters.cause.value === cause ? "" : cause;
    applyFilters();
  };
  return button;
}

function episodeButton(episode) {
  let facts = `${episode.number} · ${plural(episode.runs[0].steps, "step")}`;
  if (episode.detailed) facts += " ◉";
  const details = element("small", "", ...episode.runs.map(causeTag), facts);
  const button = element("button", "", element("span", "", episode.instruction), details);
  button.onclick = () => openEpisode(episode);
  return button;
}

function passesFilters(episode, selects) {
  if (!selects.every(({ name, value }) => valuesOf(episode, name).includes(value))) return false;
  if (filters.differ.checked && episode.runs[0].outcome === episode.runs[1].outcome) return false;
  return episode.instruction.toLowerCase().includes(filters.words.value.toLowerCase());
}

function applyFilters() {
  const selects = [...document.querySelectorAll("#filters select")].filter((select) => select.value);
  for (const episode of episodes) episode.button.hidden = !passesFilters(episode, selects);
  visibleEpisodes = episodes.filter((episode) => !episode.button.hidden);
  $("#count").textContent = `Showing ${withCommas(visibleEpisodes.length)} of ${withCommas(episodes.length)}`;
  if (visibleEpisodes.length && !visibleEpisodes.includes(currentEpisode)) openEpisode(mostInterestingEpisode());
}

function mostInterestingEpisode() {
  const detailed = visibleEpisodes.filter((episode) => episode.detailed);
  const failure = detailed.find((episode) => episode.runs.some((summary) => summary.cause !== "won"));
  return failure ?? detailed[0] ?? visibleEpisodes[0];
}

// Opening an episode.

// Returns what `episode_record` encoded, or null if the page had no room for it.
async function loadRecord(episode, run) {
  const script = $(`#record-${episode.number}-${run}`);
  if (!script) return null;
  const stream = blobFromBase64(script.textContent).stream().pipeThrough(new DecompressionStream("gzip"));
  const record = await new Response(stream).json();
  for (const film of [record.film, record.seen]) {
    if (film) film.sheets = await Promise.all(film.sheets.map((sheet) => createImageBitmap(blobFromBase64(sheet))));
  }
  return record;
}

async function openEpisode(episode) {
  currentEpisode?.button.removeAttribute("aria-current");
  currentEpisode = episode;
  episode.button.setAttribute("aria-current", "true");
  episode.button.scrollIntoView({ block: "nearest" });
  const records = await Promise.all(agents.map((_, run) => loadRecord(episode, run)));
  if (currentEpisode !== episode) return; // Another was opened while this one was loading.

  const about = [`Episode ${episode.number}`, episode.world, episode.task, episode.split];
  if (episode.trial > 1) about.push(`try ${episode.trial}`);
  $("#about").textContent = about.join(" · ");
  $("#instruction").textContent = episode.instruction;
  $("#parting").hidden = episode.parting === null;
  $("#parting").textContent = `They part at step ${episode.parting}`;

  const allPanels = records.map((record, run) => makePanel(record, episode.runs[run], agents[run]));
  $("#runs").replaceChildren(...allPanels.map((panel) => panel.root));
  panels = allPanels.filter((panel) => panel.record);
  goToStep(episode.parting ?? mostInterestingStep(records[0]));
}

// The fatal step, or else the first that is blamed, or else the start.
function mostInterestingStep(record) {
  if (!record) return 0;
  const fatal = record.steps.findIndex(({ verdict }) => verdict === "fatal");
  if (fatal >= 0) return fatal;
  const blamed = record.steps.findIndex(({ verdict }) => BLAMED_VERDICTS.includes(verdict));
  return blamed >= 0 ? blamed : 0;
}

function makePanel(record, summary, agent) {
  const root = $("#panel").content.firstElementChild.cloneNode(true);
  const finding = $(".finding", root);
  if (agents.length > 1) finding.append(element("b", "", `${agent} `));
  finding.append(causeTag(summary), summary.explanation);
  if (!record) {
    root.replaceChildren(finding, leftOutNotice("This episode's steps are"));
    return { root };
  }

  fillLegend($(".legend", root), record.steps);
  if (!record.detailed) $(".chart h3", root).textContent = "Each step's verdict, as far as it needs no distance";

  const timeline = $(".timeline", root);
  const scrub = ({ buttons, offsetX }) => {
    if (buttons) goToStep(Math.floor((offsetX / timeline.clientWidth) * (lastMoment() + 1)));
  };
  timeline.onpointerdown = scrub;
  timeline.onpointermove = scrub;

  const pair = $(".pair", root);
  if (record.film) {
    pair.classList.toggle("wide", record.film.width > 2 * record.film.height);
    $(".state", root).onclick = () => {
      pair.classList.toggle("large");
      goToStep(currentStep);
    };
  }
  return { root, record, summary };
}

function fillLegend(legend, steps) {
  for (const verdict of VERDICTS) {
    const count = steps.filter((step) => step.verdict === verdict).length;
    if (count) legend.append(swatch(verdict, `${count} ${verdict}`));
  }
  if (steps.some(({ quality }) => quality === "bound")) legend.append("A dashed line is an upper bound.");
}

// Moving through an episode. A moment is the number of steps taken, so the last moment has no step.

function lastMoment() {
  return Math.max(0, ...panels.map(({ record }) => record.steps.length));
}

function goToStep(wanted) {
  const last = lastMoment();
  currentStep = Math.max(0, Math.min(wanted, last));
  $("#position").textContent = currentStep < last ? `Step ${currentStep} of 0–${last - 1}` : "The end";
  for (const panel of panels) {
    const moment = Math.min(currentStep, panel.record.steps.length); // One run's episode may be shorter.
    showTimeline(panel, moment);
    showStep(panel, moment);
    showTrueState(panel, moment);
    showObservation(panel, moment);
    showNotes(panel, moment);
  }
}

// A loop, or the same refusal again and again, begins only once.
function beginsBlame(steps, index) {
  return BLAMED_VERDICTS.includes(steps[index]?.verdict) && steps[index].reason !== steps[index - 1]?.reason;
}

function goToBlamedStep(direction) {
  for (let index = currentStep + direction; index >= 0 && index < lastMoment(); index += direction) {
    if (panels.some(({ record }) => beginsBlame(record.steps, index))) {
      goToStep(index);
      return;
    }
  }
}

function goToNeighbouringEpisode(direction) {
  const neighbour = visibleEpisodes[visibleEpisodes.indexOf(currentEpisode) + direction];
  if (neighbour) openEpisode(neighbour);
}

// The timeline: a bar for each step's verdict, and a curve of the distance to the goal.

function showTimeline({ root, record }, moment) {
  const canvas = $(".timeline", root);
  canvas.style.height = record.detailed ? "" : "32px";
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  const stepWidth = width / (lastMoment() + 1);

  context.fillStyle = HIGHLIGHT;
  context.fillRect(moment * stepWidth, 0, stepWidth, height);
  drawVerdictBars(context, record.steps, stepWidth, height);
  drawDistanceCurve(context, [...record.steps, record.end ?? {}], moment, stepWidth, height);
  context.fillStyle = INK;
  context.fillRect((moment + 0.5) * stepWidth - 0.5, 0, 1, height);
}

// Blamed steps have taller bars, so that they show without colour too.
function drawVerdictBars(context, steps, stepWidth, height) {
  const style = getComputedStyle(context.canvas);
  const gap = stepWidth > 5 ? 1 : 0;
  steps.forEach(({ verdict }, index) => {
    let barWidth = Math.max(stepWidth - gap, 1);
    let barHeight = BLAMED_VERDICTS.includes(verdict) ? BLAMED_BAR_HEIGHT : BAR_HEIGHT;
    if (verdict === "fatal") {
      barWidth = Math.max(barWidth, 3);
      barHeight = height;
    }
    context.fillStyle = style.getPropertyValue(`--${verdict}`);
    context.fillRect(index * stepWidth, height - barHeight, barWidth, barHeight);
  });
}

function drawDistanceCurve(context, states, moment, stepWidth, height) {
  const maxDistance = states.reduce((max, { distance }) => Math.max(max, distance ?? 0), 1);
  const pointAt = (index) => [
    (index + 0.5) * stepWidth,
    CURVE_TOP + (height - CURVE_MARGINS) * (1 - states[index].distance / maxDistance),
  ];
  context.strokeStyle = INK;
  context.fillStyle = INK;
  context.lineWidth = 1.5;
  states.forEach(({ distance, quality }, index) => {
    if (distance == null) return;
    const radius = index === moment ? 4 : Math.min(2, stepWidth / 4);
    context.beginPath();
    context.arc(...pointAt(index), radius, 0, 2 * Math.PI);
    context.fill();

    if (states[index + 1]?.distance == null) return;
    context.setLineDash(quality === "exact" ? [] : [3, 3]);
    context.beginPath();
    context.moveTo(...pointAt(index));
    context.lineTo(...pointAt(index + 1));
    context.stroke();
  });
}

// The step's card: the action, its verdict, and what the expert would have done.

function showStep({ root, record, summary }, moment) {
  const step = record.steps[moment];
  const parts = [];
  if (step) {
    const action = element("code", "", String(step.action) || "(nothing)");
    const verdict = element("b", "", swatch(step.verdict, step.verdict));
    parts.push(titled("div", "", "Action", action, faintText(step.reward ? `Reward ${step.reward}` : "")));
    parts.push(titled("div", "", "Verdict", verdict, faintText(step.reason || "Not judged in this file.")));
  } else {
    const progress = faintText(`${Math.round(100 * record.progress)}% of the goal`);
    parts.push(titled("div", "", "The end", element("b", "", summary.outcome), progress));
  }
  const hasWon = !step && summary.outcome === "success";
  if (record.detailed && !hasWon) {
    const advice = step ?? record.end;
    const move = element("code", "", advice.expert_move || "none");
    parts.push(titled("div", "", "The oracle's next move", move, faintText(describeDistance(advice))));
  }
  const card = $(".step", root);
  card.replaceChildren(...parts);
  card.style.setProperty("--colour", step ? `var(--${step.verdict})` : "var(--rule)");
}

function describeDistance({ quality, distance }) {
  if (quality in DISTANCE_WORDS) return `The goal is ${DISTANCE_WORDS[quality]} ${plural(distance, "step")} away.`;
  if (quality === "dead") return "No way leads to the goal.";
  return "It found no way.";
}

// The true state and the agent's observation. A film is what frame_tiles.py makes of an episode's frames.

// Lays tiles on the film's own full-size canvas until that shows this moment, and returns the canvas.
function assembleFrame(film, moment) {
  film.canvas ??= new OffscreenCanvas(film.width, film.height);
  const canGoOn = film.assembledMoment !== undefined && film.assembledMoment <= moment;
  const firstFrame = canGoOn ? film.assembledMoment + 1 : 0;
  const latestTiles = new Map(); // Only the last tile at each place is drawn.
  for (const changes of film.frames.slice(firstFrame, moment + 1)) {
    for (const [tile, row, column] of changes) latestTiles.set(`${row} ${column}`, { tile, row, column });
  }

  const context = film.canvas.getContext("2d");
  const { side, across } = film;
  for (const { tile, row, column } of latestTiles.values()) {
    const sheet = film.sheets[Math.floor(tile / across ** 2)];
    const sheetX = (tile % across) * side;
    const sheetY = (Math.floor(tile / across) % across) * side;
    context.drawImage(sheet, sheetX, sheetY, side, side, column * side, row * side, side, side);
  }
  film.assembledMoment = moment;
  return film.canvas;
}

// The frame is shrunk here, since a browser shrinks a canvas too coarsely for its labels to be read.
function showFrame(container, film, moment) {
  const maxHeight = Math.max(innerHeight - HEIGHT_AROUND_PICTURE, MIN_PICTURE_HEIGHT);
  const scaleToFit = Math.min(container.clientWidth / film.width, maxHeight / film.height, 1);
  const scale = container.matches(".large .state") ? 1 : scaleToFit;

  const canvas = element("canvas", "");
  canvas.width = Math.round(film.width * scale * devicePixelRatio);
  canvas.height = Math.round(film.height * scale * devicePixelRatio);
  canvas.style.width = `${canvas.width / devicePixelRatio}px`;
  const context = canvas.getContext("2d");
  context.imageSmoothingQuality = "high";
  context.drawImage(assembleFrame(film, moment), 0, 0, canvas.width, canvas.height);
  container.replaceChildren(canvas);
}

// Shows a site's page, scrolled to the element that the step acts on.
function showWebPage(container, html) {
  const host = element("div", "");
  host.inert = true;
  host.attachShadow({ mode: "open" }).innerHTML = html; // The world has escaped every text in it.
  const browser = element("div", "browser", host);
  container.replaceChildren(browser);
  const marked = $("[data-marked]", host.shadowRoot);
  if (marked) {
    const overflow = marked.getBoundingClientRect().bottom - browser.getBoundingClientRect().bottom;
    browser.scrollTop = overflow + SPACE_BELOW_MARKED_ELEMENT;
  }
}

function showTrueState({ root, record }, moment) {
  const container = $(".state", root);
  if (record.film) showFrame(container, record.film, moment);
  else if (record.pages) showWebPage(container, record.pages[moment]);
  else container.replaceChildren(leftOutNotice("Pictures and distances are"));
}

function showObservation({ root, record }, moment) {
  const container = $(".saw", root);
  const observation = moment === 0 ? record.observation : record.steps[moment - 1].observation;
  if (record.seen) {
    showFrame(container, record.seen, moment);
    if (observation !== null) container.append(element("pre", "", observation));
    return;
  }
  const text = record.tensors?.[moment] ?? observation;
  container.replaceChildren(text === null ? leftOutNotice("It is not text, and is") : element("pre", "", text));
}

// The agent's notes.

// A note may be any JSON. A list is numbered, and a chat's message is shown under its role.
function noteElement(value) {
  if (typeof value !== "object" || value === null) return element("pre", "", String(value));
  if (Array.isArray(value)) return element("ol", "", ...value.map((item) => element("li", "", noteElement(item))));
  const isChatMessage = Object.keys(value).sort().join() === "content,role";
  if (isChatMessage) return element("div", "", element("b", "", String(value.role)), noteElement(value.content));
  return element("pre", "", JSON.stringify(value, null, 2));
}

function showNotes({ root, record }, moment) {
  // The notes at the last moment are those that the agent gave when the episode ended.
  const notesSoFar = [...record.steps.map((step) => step.notes), record.notes].slice(0, moment + 1);
  const { plan, lesson, prompt, reply, ...otherNotes } = notesSoFar[moment];
  const cards = [];
  const addCard = (title, value) => {
    if (value !== undefined) cards.push(titled("section", "card", title, noteElement(value)));
  };

  addCard("reply", reply);

  const lessons = [];
  notesSoFar.forEach((notes, step) => {
    if ("lesson" in notes) lessons.push(element("li", "", element("b", "", `Step ${step}`), noteElement(notes.lesson)));
  });
  if (lessons.length) cards.push(titled("section", "card lessons", "Lessons so far", element("ul", "", ...lessons)));

  const planStep = notesSoFar.findLastIndex((notes) => "plan" in notes);
  addCard(planStep === moment ? "New plan" : `Plan, from step ${planStep}`, notesSoFar[planStep]?.plan);

  addCard("prompt", prompt);
  for (const [name, value] of Object.entries(otherNotes)) addCard(name, value);
  $(".notes", root).replaceChildren(...cards);
}

// Keys and buttons.

const KEY_ACTIONS = {
  ArrowLeft: () => goToStep(currentStep - 1),
  ArrowRight: () => goToStep(currentStep + 1),
  Home: () => goToStep(0),
  End: () => goToStep(Infinity),
  ArrowUp: () => goToNeighbouringEpisode(-1),
  ArrowDown: () => goToNeighbouringEpisode(1),
  n: () => goToBlamedStep(1),
  p: () => goToBlamedStep(-1),
};

addEventListener("keydown", (event) => {
  const action = KEY_ACTIONS[event.key] ?? KEY_ACTIONS[event.key.toLowerCase()];
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (!action || hasModifier || event.target.matches("select, [type=search]")) return;
  event.preventDefault();
  action();
});
addEventListener("resize", () => goToStep(currentStep));
$("#back").onclick = KEY_ACTIONS.ArrowLeft;
$("#forward").onclick = KEY_ACTIONS.ArrowRight;
$("#blamed").onclick = KEY_ACTIONS.n;
$("#parting").onclick = () => goToStep(currentEpisode.parting);
$("#filters").oninput = applyFilters;
$("#filters").onsubmit = (event) => event.preventDefault();

buildSidebar();
applyFilters();
