// The reader's place, which is kept in the address after "#" so that Back, reload and a shared link find it.
//
// `episode` is the open episode's number in the first run. For one that only the second run has, `other` is its
// number there. `step` is absent until the reader moves. `list` is set while a phone shows the list. The rest are
// the filters' names. Each value is a string that is not empty.

// Safari refuses to write an address more than 100 times in 30 seconds, which a key that is held down would do.
// So after a burst, the address is written only when the reader pauses.
const MAX_BURST = 60;
const BURST_MS = 30_000;
const PAUSE_MS = 750;

// A notebook's frame has no address of its own.
const hasAddress = location.protocol !== "about:";

let place = placeInAddress();
let recentWrites = 0;
let rewriteTimer;

function placeInAddress() {
  const pairs = [...new URLSearchParams(location.hash.slice(1))];
  return Object.fromEntries(pairs.filter(([, value]) => value));
}

// Changes the place, and makes a new entry in the browser's history. A value of "" takes its name out.
function visit(changes) {
  writeAddress("replaceState"); // A rewrite may still be waiting, and belongs to the entry that is being left.
  changePlace(changes);
  writeAddress("pushState");
}

// Changes the place within the same entry of the history, as for a step. Back then skips it.
function amendPlace(changes) {
  changePlace(changes);
  clearTimeout(rewriteTimer);
  if (recentWrites < MAX_BURST) writeAddress("replaceState");
  else rewriteTimer = setTimeout(writeAddress, PAUSE_MS, "replaceState");
}

function changePlace(changes) {
  for (const [name, value] of Object.entries(changes)) {
    if (value === "") delete place[name];
    else place[name] = String(value);
  }
}

// `method` is the name of one of `history`'s.
function writeAddress(method) {
  const wanted = String(new URLSearchParams(place));
  if (!hasAddress || wanted === String(new URLSearchParams(placeInAddress()))) return;
  history[method](null, "", `#${wanted}`);
  recentWrites += 1;
  setTimeout(() => (recentWrites -= 1), BURST_MS);
}

// Calls `show` after Back, Forward or an edit of the address.
function followAddress(show) {
  addEventListener("popstate", () => {
    place = placeInAddress();
    show();
  });
}
