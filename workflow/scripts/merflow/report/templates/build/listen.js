// One song at a time. Marks stay in the browser's storage until they are saved as a sheet.

const byId = (id) => document.getElementById(id);
const { build, sheet } = byId("deck").dataset;
const songs = JSON.parse(byId("songs").textContent);
const buttons = [...document.querySelectorAll(".marks button")];
const player = byId("player");
const COLUMNS = ["song", "artist", "title", "answer", "note", "listener", "medium", "key", "format"];
const name = ({ artist, title, song }) => [artist, title].filter(Boolean).join(" – ") || song;
const slot = (row) => ["merflow", build, row.listener, row.medium, row.key].join("/");
let unsaved = false;

// A browser may refuse storage. The page then works without it, and warns before it is left.
function stored(action) {
  try {
    return action(localStorage);
  } catch {
    return null;
  }
}

for (const { row } of songs) {
  Object.assign(row, JSON.parse(stored((storage) => storage.getItem(slot(row)))));
  byId("list").add(new Option());
}
let place = Math.max(songs.findIndex(({ row }) => !row.answer), 0);

function change(cells) {
  const row = Object.assign(songs[place].row, cells);
  stored((storage) => storage.setItem(slot(row), JSON.stringify({ answer: row.answer, note: row.note })));
  unsaved = true;
}

function showMarks() {
  songs.forEach(({ row }, n) => {
    byId("list").options[n].text = `${n + 1}. ${name(row)}${row.answer ? ` (${row.answer})` : ""}`;
  });
  for (const button of buttons) button.ariaPressed = button.value === songs[place].row.answer;
  const answered = songs.filter(({ row }) => row.answer).length;
  byId("progress").textContent = `${answered} of ${songs.length} answered${unsaved ? ", not saved yet" : ""}`;
}

function go(wanted) {
  place = Math.min(Math.max(wanted, 0), songs.length - 1);
  const { row, link, lyrics } = songs[place];
  const isAudio = row.medium === "audio";
  byId("song").textContent = name(row);
  byId("lyrics").textContent = lyrics;
  byId("lyrics").hidden = isAudio;
  byId("lyrics").scrollTop = 0;
  byId("missing").hidden = !isAudio || Boolean(link);
  byId("note").value = row.note;
  byId("list").selectedIndex = place;
  byId("back").disabled = place === 0;
  byId("next").disabled = place === songs.length - 1;
  player.hidden = !link;
  player.pause();
  if (link) player.src = link;
  showMarks();
}

// Pressing a song's own mark again takes it back.
function mark(answer) {
  const isNew = songs[place].row.answer !== answer;
  change({ answer: isNew ? answer : "" });
  if (isNew && place < songs.length - 1) go(place + 1);
  else showMarks();
}

function save() {
  // The apostrophe keeps a spreadsheet from taking text for a formula.
  const cell = (text) => `"${text.replace(/^\s*[=+\-@]/, "'$&").replaceAll('"', '""')}"`;
  const rows = [COLUMNS, ...songs.map(({ row }) => COLUMNS.map((column) => row[column]))];
  const text = "\ufeff" + rows.map((row) => row.map(cell).join(",") + "\r\n").join("");
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: `${sheet}.csv` }).click();
  unsaved = false;
  showMarks();
}

function useFiles(files) {
  const playable = [...files].filter((file) => /^(audio|video)\//.test(file.type));
  const byStem = new Map(playable.map((file) => [file.name.replace(/\.[^.]*$/, "").normalize(), file]));
  for (const song of songs) {
    if (byStem.has(song.row.song)) song.link = URL.createObjectURL(byStem.get(song.row.song));
  }
  go(place);
}

for (const button of buttons) button.addEventListener("click", () => mark(button.value));
byId("back").addEventListener("click", () => go(place - 1));
byId("next").addEventListener("click", () => go(place + 1));
byId("list").addEventListener("change", (event) => go(event.target.selectedIndex));
byId("note").addEventListener("input", (event) => change({ note: event.target.value }));
byId("files").addEventListener("change", (event) => useFiles(event.target.files));
byId("save").addEventListener("click", save);
player.addEventListener("play", () => (player.autoplay = true));
player.addEventListener("error", () => (byId("missing").hidden = false));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
document.addEventListener("keydown", (event) => {
  const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
  if (isShortcut || event.repeat || event.target.matches("input, select")) return;
  const button = buttons.find(({ dataset }) => dataset.key === event.key.toLowerCase());
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (button) button.click();
  else if (step && event.target !== player) go(place + step);
});
go(place);
