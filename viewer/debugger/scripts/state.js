// The true state and the agent's observation. pictures.py says what their data holds.

// In CSS pixels.
const HEIGHT_AROUND_PICTURE = 500;
const MIN_PICTURE_HEIGHT = 380;
const MIN_WIDE_PICTURE = 1100;
const SPACE_BELOW_MARKED_ELEMENT = 80;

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
  context.drawImage(film.still ?? assembleFrame(film, moment), 0, 0, canvas.width, canvas.height);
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

// A file has all of a panel's pictures. The server draws one moment, and the last stays until the next has come.
function showPictures(panel, moment) {
  if (!isServed) {
    showTrueState(panel, panel.record, moment);
    showObservation(panel, panel.record, moment, moment);
    return;
  }
  showTrueState(panel, panel.pictures ?? {}, 0);
  showObservation(panel, panel.pictures ?? {}, 0, moment);
  $(".state", panel.root).dataset.moment = panel.drawnMoment ?? "";
  panel.wantedMoment = moment;
  if (panel.drawnMoment !== moment) panel.drawing ??= drawWantedMoment(panel);
}

// Only one moment is asked for at a time, so those that the reader hurries past are never drawn.
async function drawWantedMoment(panel) {
  const moment = panel.wantedMoment;
  try {
    panel.pictures = await loadPictures(panel.run.index, panel.entry.number, moment);
  } catch (error) {
    panel.pictures = { problem: error.message };
  }
  panel.drawnMoment = moment;
  panel.drawing = null;
  if (panels.includes(panel)) showPictures(panel, panel.wantedMoment);
}

function showTrueState({ root }, pictures, index) {
  const container = $(".state", root);
  const { width, height } = pictures.film ?? {};
  root.classList.toggle("wide", width > Math.max(2 * height, MIN_WIDE_PICTURE));
  if (pictures.film) showFrame(container, pictures.film, index);
  else if (pictures.pages) showWebPage(container, pictures.pages[index]);
  else container.replaceChildren(missingNotice("Pictures and distances are", pictures));
}

function showObservation({ root, record }, pictures, index, moment) {
  const container = $(".saw", root);
  const observation = moment === 0 ? record.observation : record.steps[moment - 1].observation;
  if (pictures.seen) {
    showFrame(container, pictures.seen, index);
    if (observation !== null) container.append(element("pre", "", observation));
    return;
  }
  const text = pictures.tensors?.[index] ?? observation;
  container.replaceChildren(text === null ? missingNotice("It is not text, and is", pictures) : element("pre", "", text));
}

function missingNotice(subject, { problem }) {
  return faintText(problem ?? (isServed ? "Drawing…" : leftOutText(subject)));
}
