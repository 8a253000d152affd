// Keeps a served page up to date: fetches the list, then each lost episode's cause, and then any new episodes.

const MS_BETWEEN_LOOKS = 1000;
const MS_OF_REST = 500;
const CAUSES_PER_REQUEST = 200;

async function followServer() {
  for (;;) {
    let hasMore = false;
    try {
      for (const run of document.hidden ? [] : runs) {
        if (await updateRun(run)) hasMore = true;
      }
      showStatus(describeProgress());
    } catch (error) {
      showStatus([error.message]);
    }
    if (!hasMore) await sleep(MS_BETWEEN_LOOKS);
  }
}

function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

// The open episode comes first, so that stepping through it is smooth.
async function untilReaderRests() {
  await opened.loaded;
  while (performance.now() - lastMoveTime < MS_OF_REST) await sleep(MS_OF_REST);
}

// Fetches a batch of entries and a batch of causes. Returns whether there was anything to fetch.
async function updateRun(run) {
  await untilReaderRests();
  const { entries, total, edition } = await askServer("entries", { run: run.index, start: run.listed });
  run.edition ??= edition;
  if (run.edition !== edition) {
    location.reload(); // The run was replaced, or the server was started again.
    await new Promise(() => {});
  }
  const isNews = entries.length > 0 || total !== run.total;
  run.listed += entries.length;
  run.total = total;
  if (isNews) addEntries(run, entries);

  await untilReaderRests();
  const episodes = mostWantedCauses(run);
  if (episodes.length) addEntries(run, await askServer("causes", { run: run.index, episodes }));
  return isNews || episodes.length > 0;
}

function addEntries(run, entries) {
  for (const entry of entries) addEntry(run, entry);
  sortRows();
  showPlace();
  showStatus(describeProgress());
}

// The numbers of some episodes whose causes are not known: first those that the reader is looking at or for.
function mostWantedCauses(run) {
  // Asking for a linked episode's cause also gets its entry, before the list has come that far.
  const linked = episodeInPlace();
  const isAhead = linked && Number.isInteger(linked.number) && linked.number >= run.listed && linked.number < run.total;
  if (isAhead && !isComparison && !rowInPlace() && !run.problems.has(linked.number)) return [linked.number];

  const inSight = visibleRows.filter((row) => row.button?.isConnected);
  for (const someRows of [inSight, rowsOfAnyCause(), isListed(run) ? rows : []]) {
    const unknown = withoutCause(run, someRows);
    if (unknown.length) return unknown.slice(0, CAUSES_PER_REQUEST).map((entry) => entry.number);
    if (!isListed(run) && opened.row && someRows === inSight) break; // The rest of the list is more use.
  }
  return [];
}

function withoutCause(run, someRows) {
  return entriesOf(run, someRows).filter((entry) => entry.cause === null);
}

// Sentences that say what the list and the chart still lack.
function describeProgress() {
  const sentences = [];
  for (const run of runs) {
    const whose = isComparison ? `${run.letter}: ` : "";
    const unknown = withoutCause(run, rows).length;
    if (run.listed < run.total) sentences.push(`${whose}Listed ${withCommas(run.listed)} of ${withCommas(run.total)}.`);
    if (unknown) sentences.push(`${whose}${plural(unknown, "cause")} still to find.`);
    const [problem] = run.problems.values();
    if (problem) sentences.push(`${whose}${plural(run.problems.size, "episode")} cannot be read. ${problem}`);
  }
  return sentences;
}

function showStatus(sentences) {
  $("#status").hidden = !sentences.length;
  setText($("#status"), sentences.join(" "));
}
