// Where the data comes from: the page itself (offline.py), or the server that sent it (server.py).

const pageData = JSON.parse($("#data").textContent);
const isServed = pageData.entries === null;

// Returns the server's answer, or throws an error whose message is for the reader.
async function askServer(path, query) {
  let response;
  try {
    response = await fetch(`${path}?${new URLSearchParams(query)}`);
  } catch {
    throw new Error("The server does not answer. Start afield view again.");
  }
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

// Returns an episode's record (see records.py), or throws an error that says why there is none.
// The server's has only the steps. A file's has all that there is.
async function loadRecord(run, episode) {
  if (isServed) return askServer("steps", { run, episode });
  return withBitmaps(await unpackRecord(run, episode));
}

async function loadPictures(run, episode, moment) {
  return withBitmaps(await askServer("pictures", { run, episode, moment }));
}

async function withBitmaps(pictures) {
  const decode = (text) => createImageBitmap(blobFromBase64(text));
  for (const film of [pictures.film, pictures.seen]) {
    if (film?.still) film.still = await decode(film.still);
    if (film?.sheets) film.sheets = await Promise.all(film.sheets.map(decode));
  }
  return pictures;
}

function unpackRecord(run, episode) {
  const script = $(`#record-${run}-${episode}`);
  if (!script) throw new Error(leftOutText("This episode's steps are"));
  const stream = blobFromBase64(script.textContent).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

function blobFromBase64(text) {
  return new Blob([Uint8Array.from(atob(text), (character) => character.charCodeAt(0))]);
}

function leftOutText(subject) {
  return `${subject} left out of this file. The command afield view RUN shows all of every episode.`;
}
