// The debugger's page. What an agent or a scenario wrote is only ever set as text.
const $ = (selector, root = document) => root.querySelector(selector);
const { agents, episodes } = JSON.parse($("#run").textContent);
const filters = $("#filters").elements;
const VERDICTS = ["nearer", "exploring", "wasted", "loop", "refused", "fatal", "doomed", "unknown"];
const BLAMED = ["wasted", "loop", "refused", "fatal"];
const QUALITIES = { exact: "exactly", bound: "at most" };
let shown = episodes;
let current, panels = [], step = 0;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}
const titled = (tag, className, title, ...children) => element(tag, className, element("h3", "", title), ...children);
const tag = ({ cause }) => element("span", cause === "won" ? "tag won" : "tag", cause);
const bytes = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
const plural = (count, word) => `${count.toLocaleString("en")} ${word}${count === 1 ? "" : "s"}`;
const valuesOf = (episode, name) => (name in episode ? [episode[name]] : episode.runs.map((run) => run[name]));

// The list.

function listEpisodes() {
  const counts = (cause) => agents.map((_, run) => episodes.filter((one) => one.runs[run].cause === cause).length);
  $("#score").textContent = `${plural(episodes.length, "episode")}, ${counts("won").join(" and ")} won`;
  const causes = [...new Set(episodes.flatMap((one) => valuesOf(one, "cause")))];
  for (const cause of causes.sort((one, other) => counts(other)[0] - counts(one)[0])) {
    const bars = counts(cause).map((count) => {
      const bar = element("i", "");
      bar.style.width = `${(100 * count) / episodes.length}%`;
      return bar;
    });
    const parts = [[cause], bars, [counts(cause).join(" · ")]].map((part) => element("span", "", ...part));
    const button = $("#causes").appendChild(element("button", cause === "won" ? "won" : "", ...parts));
    button.onclick = () => {
      filters.cause.value = filters.cause.value === cause ? "" : cause;
      filter();
    };
  }
  for (const select of document.querySelectorAll("#filters select")) {
    const values = [...new Set(episodes.flatMap((one) => valuesOf(one, select.name)))].sort();
    select.append(new Option(`Any ${select.name}`, ""), ...values.map((value) => new Option(value)));
  }
  for (const one of episodes) {
    const facts = `${one.number} · ${plural(one.runs[0].steps, "step")}${one.detailed ? " ◉" : ""}`;
    one.button = element("button", "", element("span", "", one.instruction), element("small", "", ...one.runs.map(tag), facts));
    one.button.onclick = () => open(one);
    $("#list").append(one.button);
  }
  filters.differ.parentElement.hidden = agents.length < 2;
  document.body.classList.toggle("two", agents.length > 1);
}

function filter() {
  const chosen = [...document.querySelectorAll("#filters select")].filter((select) => select.value);
  shown = episodes.filter((one) => {
    one.button.hidden = !(
      chosen.every(({ name, value }) => valuesOf(one, name).includes(value)) &&
      one.instruction.toLowerCase().includes(filters.words.value.toLowerCase()) &&
      !(filters.differ.checked && one.runs[0].outcome === one.runs[1].outcome)
    );
    return !one.button.hidden;
  });
  $("#count").textContent = `Showing ${shown.length.toLocaleString("en")} of ${episodes.length.toLocaleString("en")}`;
  if (shown.length && !shown.includes(current)) open(firstToSee());
}

const firstToSee = () =>
  shown.find((one) => one.detailed && one.runs.some((run) => run.cause !== "won")) ?? shown.find((one) => one.detailed) ?? shown[0];

// An episode.

async function unpack(id) {
  if (!$(id)) return null;
  const stream = new Blob([bytes($(id).textContent)]).stream().pipeThrough(new DecompressionStream("gzip"));
  const record = await new Response(stream).json();
  for (const film of [record.film, record.seen].filter(Boolean)) {
    film.sheets = await Promise.all(film.sheets.map((sheet) => createImageBitmap(new Blob([bytes(sheet)]))));
  }
  return record;
}

async function open(episode) {
  current?.button.removeAttribute("aria-current");
  current = episode;
  episode.button.setAttribute("aria-current", "true");
  episode.button.scrollIntoView({ block: "nearest" });
  const records = await Promise.all(agents.map((_, run) => unpack(`#record-${episode.number}-${run}`)));
  if (current !== episode) return;

  const trial = episode.trial > 1 ? [`try ${episode.trial}`] : [];
  $("#about").textContent = [`Episode ${episode.number}`, episode.world, episode.task, episode.split, ...trial].join(" · ");
  $("#instruction").textContent = episode.instruction;
  $("#parting").hidden = episode.parting === null;
  $("#parting").textContent = `They part at step ${episode.parting}`;
  const made = records.map((record, run) => makePanel(record, episode.runs[run], agents[run]));
  $("#runs").replaceChildren(...made.map(({ root }) => root));
  panels = made.filter(({ record }) => record);
  const first = (verdicts) => records[0]?.steps.findIndex(({ verdict }) => verdicts.includes(verdict)) ?? -1;
  go(episode.parting ?? [first(["fatal"]), first(BLAMED), 0].find((found) => found >= 0));
}

function makePanel(record, line, agent) {
  const root = $("#panel").content.firstElementChild.cloneNode(true);
  const name = agents.length > 1 ? [element("b", "", `${agent} `)] : [];
  $(".finding", root).append(...name, tag(line), line.explanation);
  if (!record) {
    root.replaceChildren($(".finding", root), leftOut("This episode's steps are"));
    return { root };
  }
  for (const verdict of VERDICTS) {
    const count = record.steps.filter((one) => one.verdict === verdict).length;
    if (count) $(".legend", root).append(swatch(verdict, `${count} ${verdict}`));
  }
  if (record.steps.some(({ quality }) => quality === "bound")) $(".legend", root).append("A dashed line is an upper bound.");
  if (!record.detailed) $(".chart h3", root).textContent = "Each step's verdict, as far as it needs no distance";
  const timeline = $(".timeline", root);
  timeline.onpointerdown = timeline.onpointermove = ({ buttons, offsetX }) => {
    if (buttons) go(Math.floor((offsetX / timeline.clientWidth) * (lastStep() + 1)));
  };
  $(".pair", root).classList.toggle("wide", record.film?.width > 2 * record.film?.height);
  $(".state", root).onclick = () => {
    $(".pair", root).classList.toggle("large", Boolean(record.film) && !$(".large", root));
    go(step);
  };
  return { root, record, line };
}

function swatch(verdict, words) {
  const made = element("span", "swatch", words);
  made.style.setProperty("--colour", `var(--${verdict})`);
  return made;
}

const leftOut = (what) =>
  element("p", "faint", `${what} left out of this file. For all of it:`, element("br", ""),
    element("code", "", `afield render RUN --episode ${current.number} --out episode.html`));
const lastStep = () => Math.max(0, ...panels.map(({ record }) => record.steps.length));

function go(wanted) {
  step = Math.max(0, Math.min(wanted, lastStep()));
  $("#position").textContent = step < lastStep() ? `Step ${step} of 0–${lastStep() - 1}` : "The end";
  for (const panel of panels) {
    const moment = Math.min(step, panel.record.steps.length);
    for (const show of [showTimeline, showStep, showState, showSight, showNotes]) show(panel, moment);
  }
}

// A loop, or the same refusal again and again, is one stop.
function goToBlamed(direction) {
  const begins = (steps, at) => BLAMED.includes(steps[at]?.verdict) && steps[at].reason !== steps[at - 1]?.reason;
  for (let at = step + direction; at >= 0 && at < lastStep(); at += direction) {
    if (panels.some(({ record }) => begins(record.steps, at))) return go(at);
  }
}

// A moment.

function showTimeline({ root, record }, moment) {
  const canvas = $(".timeline", root);
  canvas.style.height = record.detailed ? "" : "32px";
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = canvas.getContext("2d"), cell = width / (lastStep() + 1), style = getComputedStyle(canvas);
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.fillStyle = "#1c243018";
  pen.fillRect(moment * cell, 0, cell, height);
  record.steps.forEach(({ verdict }, at) => {
    const tall = verdict === "fatal" ? height : BLAMED.includes(verdict) ? 24 : 12; // Blame shows without colour too.
    const wide = Math.max(cell - (cell > 5), verdict === "fatal" ? 3 : 1);
    pen.fillStyle = style.getPropertyValue(`--${verdict}`);
    pen.fillRect(at * cell, height - tall, wide, tall);
  });

  const states = [...record.steps, record.end ?? {}];
  const farthest = states.reduce((most, { distance }) => Math.max(most, distance ?? 0), 1);
  const point = (at) => [(at + 0.5) * cell, 5 + (height - 36) * (1 - states[at].distance / farthest)];
  Object.assign(pen, { strokeStyle: "#1c2430", fillStyle: "#1c2430", lineWidth: 1.5 });
  states.forEach(({ distance, quality }, at) => {
    if (distance == null) return;
    pen.beginPath();
    pen.arc(...point(at), at === moment ? 4 : Math.min(2, cell / 4), 0, 7);
    pen.fill();
    if (states[at + 1]?.distance == null) return;
    pen.setLineDash(quality === "exact" ? [] : [3, 3]);
    pen.beginPath();
    pen.moveTo(...point(at));
    pen.lineTo(...point(at + 1));
    pen.stroke();
  });
  pen.fillRect((moment + 0.5) * cell - 0.5, 0, 1, height);
}

function showStep({ root, record, line }, moment) {
  const turn = record.steps[moment], state = turn ?? record.end, card = $(".step", root);
  const said = (text) => element("p", "faint", text);
  const parts = turn
    ? [
        titled("div", "", "Action", element("code", "", String(turn.action) || "(nothing)"), said(turn.reward ? `Reward ${turn.reward}` : "")),
        titled("div", "", "Verdict", element("b", "", swatch(turn.verdict, turn.verdict)), said(turn.reason || "Not judged in this file.")),
      ]
    : [titled("div", "", "The end", element("b", "", line.outcome), said(`${Math.round(100 * record.progress)}% of the goal`))];
  if (record.detailed && (turn || line.outcome !== "success")) {
    const how = QUALITIES[state.quality];
    const distance = how ? `The goal is ${how} ${plural(state.distance, "step")} away.` : state.quality === "dead" ? "No way leads to the goal." : "It found no way.";
    parts.push(titled("div", "", "The oracle's next move", element("code", "", state.expert_move || "none"), said(distance)));
  }
  card.replaceChildren(...parts);
  card.style.setProperty("--colour", turn ? `var(--${turn.verdict})` : "var(--rule)");
}

function showFrame(place, film, moment) {
  film.whole ??= new OffscreenCanvas(film.width, film.height);
  const pen = film.whole.getContext("2d"), { side, across } = film, latest = new Map();
  for (const changes of film.frames.slice(film.drawn <= moment ? film.drawn + 1 : 0, moment + 1)) {
    for (const [tile, row, column] of changes) latest.set(`${row} ${column}`, [tile, row, column]);
  }
  for (const [tile, row, column] of latest.values()) {
    const sheet = film.sheets[Math.floor(tile / across ** 2)], x = tile % across, y = Math.floor(tile / across) % across;
    pen.drawImage(sheet, x * side, y * side, side, side, column * side, row * side, side, side);
  }
  film.drawn = moment;

  // Shrunk here, since a browser shrinks a canvas too coarsely for its labels.
  const room = Math.min(place.clientWidth / film.width, Math.max(innerHeight - 440, 380) / film.height, 1);
  const scale = place.matches(".large .state") ? 1 : room;
  const [width, height] = [film.width, film.height].map((size) => Math.round(size * scale * devicePixelRatio));
  const canvas = Object.assign(element("canvas", ""), { width, height });
  canvas.style.width = `${width / devicePixelRatio}px`;
  Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high" }).drawImage(film.whole, 0, 0, width, height);
  place.replaceChildren(canvas);
}

function showState({ root, record }, moment) {
  const place = $(".state", root);
  if (record.film) return showFrame(place, record.film, moment);
  if (!record.pages) return place.replaceChildren(leftOut("Pictures and distances are"));
  const host = Object.assign(element("div", ""), { inert: true }), browser = element("div", "browser", host);
  host.attachShadow({ mode: "open" }).innerHTML = record.pages[moment]; // The world has escaped every text in it.
  place.replaceChildren(browser);
  const marked = $("[data-marked]", host.shadowRoot)?.getBoundingClientRect();
  if (marked) browser.scrollTop = marked.bottom - browser.getBoundingClientRect().bottom + 80;
}

function showSight({ root, record }, moment) {
  if (record.seen) return showFrame($(".saw", root), record.seen, moment);
  const text = record.tensors?.[moment] ?? (moment ? record.steps[moment - 1] : record).observation;
  $(".saw", root).replaceChildren(text === null ? leftOut("It is not text, and is") : element("pre", "", text));
}

function note(value) {
  if (typeof value !== "object" || value === null) return element("pre", "", String(value));
  if (!Array.isArray(value)) {
    if (Object.keys(value).sort().join() !== "content,role") return element("pre", "", JSON.stringify(value, null, 2));
    return element("div", "", element("b", "", String(value.role)), note(value.content));
  }
  return element("ol", "", ...value.map((one) => element("li", "", note(one))));
}

function showNotes({ root, record }, moment) {
  const { plan, lesson, prompt, reply, ...others } = record.steps[moment]?.notes ?? record.notes;
  const past = [...record.steps, record].slice(0, moment + 1).map(({ notes }) => notes);
  const planned = past.findLastIndex((notes) => "plan" in notes);
  const lessons = past.flatMap((notes, at) => ("lesson" in notes ? [element("li", "", element("b", "", `Step ${at}`), note(notes.lesson))] : []));
  const card = ([name, value]) => (value === undefined ? [] : [titled("section", "card", name, note(value))]);
  $(".notes", root).replaceChildren(
    ...card(["reply", reply]),
    ...(lessons.length ? [titled("section", "card lessons", "Lessons so far", element("ul", "", ...lessons))] : []),
    ...card([planned === moment ? "New plan" : `Plan, from step ${planned}`, past[planned]?.plan]),
    ...[["prompt", prompt], ...Object.entries(others)].flatMap(card),
  );
}

// Keys and buttons.

const neighbour = (direction) => shown[shown.indexOf(current) + direction] && open(shown[shown.indexOf(current) + direction]);
const KEYS = {
  ArrowLeft: () => go(step - 1),
  ArrowRight: () => go(step + 1),
  Home: () => go(0),
  End: () => go(Infinity),
  ArrowUp: () => neighbour(-1),
  ArrowDown: () => neighbour(1),
  n: () => goToBlamed(1),
  p: () => goToBlamed(-1),
};
addEventListener("keydown", (event) => {
  const act = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  if (!act || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select, [type=search]")) return;
  event.preventDefault();
  act();
});
addEventListener("resize", () => go(step));
$("#back").onclick = KEYS.ArrowLeft;
$("#forward").onclick = KEYS.ArrowRight;
$("#blamed").onclick = KEYS.n;
$("#parting").onclick = () => go(current.parting);
$("#filters").oninput = filter;
$("#filters").onsubmit = (event) => event.preventDefault();
listEpisodes();
filter();
