// Where the data comes from: the page itself (offline.py), or the server that sent it (server.py).

const pageData = JSON.parse($("#data").textContent);
const isServed = pageData.entries === null;

// The parts of a record, in the order in which they are fetched. A file has each record in one piece.
const RECORD_PARTS = isServed ? ["steps", "pictures", "distances"] : ["whole"];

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

// Returns a part of an episode's record (see records.py), or throws an error that says why there is none.
async function loadRecordPart(run, episode, part) {
  const record = await (isServed ? askServer("record", { run, episode, part }) : unpackRecord(run, episode));
  for (const film of [record.film, record.seen]) {
    if (film) film.sheets = await Promise.all(film.sheets.map((sheet) => createImageBitmap(blobFromBase64(sheet))));
  }
  return record;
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
