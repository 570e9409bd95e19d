// A block, so that these names stay apart from those of page.js.
{
  const ROWS_AT_A_TIME = 100;
  const MARGIN = 38; // pixels around the plane, for its labels
  const REACH = 14; // pixels within which a click means a dot
  const get = (id) => document.getElementById(id);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const { kind, axes, classes, songs } = JSON.parse(get("data").textContent);
  const canvas = get("plane");
  const ink = (name) => getComputedStyle(canvas).getPropertyValue(name);
  const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const nameOf = (song) => [song.artist, song.title].filter(Boolean).join(" – ");
  const labelOf = (song) => song.labels.map((place) => classes[place].name).join(", ");
  const sureness = (song) => Math.max(...song.values);
  const percent = (share) => `${Math.round(100 * share)}%`;
  let shown = songs;
  let rows = ROWS_AT_A_TIME;
  let playing = null;

  for (const song of songs) song.words = plain(`${song.artist} ${song.title} ${song.folder}`);

  function passesValues() {
    if (kind === "continuous") {
      const [least, most] = [".least", ".most"].map((name) => all(name).map((box) => box.valueAsNumber));
      // An empty box is NaN, which nothing is below or above.
      return (song) => !song.values.some((value, at) => value < least[at] || value > most[at]);
    }
    const ticked = all(".class").map((box) => box.checked);
    const least = get("sure").value / 100;
    get("sureness").value = percent(least);
    if (!least && ticked.every(Boolean)) return () => true;
    return (song) => song.labels.some((at) => ticked[at] && song.values[at] >= least);
  }

  function filter() {
    const words = plain(get("search").value).split(/\s+/);
    const passes = passesValues();
    shown = songs.filter((song) => passes(song) && words.every((word) => song.words.includes(word)));
    rows = ROWS_AT_A_TIME;
    get("shown").textContent = `${shown.length} of ${songs.length} songs`;
    draw();
    list();
  }

  function pixels([x, y]) {
    const middle = canvas.clientWidth / 2;
    return [middle + x * (middle - MARGIN), middle - y * (middle - MARGIN)];
  }

  function draw() {
    const side = canvas.clientWidth;
    canvas.width = canvas.height = side * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    drawGuides(pen, side);
    const radius = shown.length > 2000 ? 2 : shown.length > 200 ? 3.2 : 5;
    const dot = (song, size) => {
      pen.beginPath();
      pen.arc(...pixels(song.at), size, 0, 2 * Math.PI);
    };
    pen.globalAlpha = 0.7;
    for (const song of shown) {
      pen.fillStyle = classes[kind === "continuous" ? 0 : song.values.indexOf(sureness(song))].colour;
      dot(song, radius);
      pen.fill();
    }
    if (playing) {
      Object.assign(pen, { globalAlpha: 1, strokeStyle: ink("--ink"), lineWidth: 2 });
      dot(playing, radius + 4);
      pen.stroke();
    }
  }

  function drawGuides(pen, side) {
    const line = (from, to) => {
      pen.beginPath();
      pen.moveTo(...pixels(from));
      pen.lineTo(...pixels(to));
      pen.stroke();
    };
    const write = (text, x, y) => {
      const half = Math.min(pen.measureText(text).width, side / 2) / 2;
      pen.fillText(text, Math.min(Math.max(x, half + 6), side - half - 6), y, side / 2);
    };
    Object.assign(pen, { strokeStyle: ink("--rule"), fillStyle: ink("--muted") });
    Object.assign(pen, { font: "13px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
    if (axes.length) {
      line([-1, 0], [1, 0]);
      line([0, -1], [0, 1]);
      write(`${axes[0]} →`, side, side / 2 - 12);
      if (axes[1]) write(`↑ ${axes[1]}`, side / 2, MARGIN / 2);
    }
    Object.assign(pen, { font: "600 13px system-ui, sans-serif", fillStyle: ink("--ink") });
    for (const { name, at } of classes.filter((entry) => entry.at)) {
      if (!axes.length) line([0, 0], at);
      const [x, y] = pixels(at);
      write(name, x, y + (at[1] < -0.01 ? MARGIN : -MARGIN) / 2);
    }
  }

  function list() {
    document.querySelector("tbody").replaceChildren(...shown.slice(0, rows).map(rowOf));
    get("more").hidden = rows >= shown.length;
  }

  function rowOf(song) {
    const link = make("a", { href: song.link, textContent: song.playable ? "Play" : "Open" });
    link.ariaLabel = `${link.textContent} ${song.title}`;
    const row = make("tr", { className: song === playing ? "playing" : "" });
    link.addEventListener("click", (event) => {
      if (!song.playable) return;
      event.preventDefault();
      play(song);
      row.className = "playing";
    });
    const text = (textContent) => make("td", { className: "text", textContent });
    const number = (textContent) => make("td", { textContent });
    row.append(make("td", { className: "narrow" }), make("th", { scope: "row", textContent: song.title }));
    row.firstChild.append(link);
    row.append(text(song.artist));
    if (kind === "continuous") row.append(...song.values.map(number));
    else row.append(text(labelOf(song)), number(percent(sureness(song))));
    return row;
  }

  function play(song) {
    playing = song;
    document.querySelector("tr.playing")?.classList.remove("playing");
    get("now").textContent = nameOf(song);
    get("unplayable").hidden = song.playable;
    get("unplayable").querySelector("a").href = song.link;
    if (song.playable) Object.assign(get("player"), { src: song.link, hidden: false });
    draw();
  }

  function nearest(event) {
    const box = canvas.getBoundingClientRect();
    let [found, least] = [null, REACH];
    for (const song of shown) {
      const [x, y] = pixels(song.at);
      const distance = Math.hypot(box.left + x - event.clientX, box.top + y - event.clientY);
      if (distance <= least) [found, least] = [song, distance];
    }
    return found;
  }

  canvas.addEventListener("pointermove", (event) => {
    const song = nearest(event);
    canvas.style.cursor = song ? "pointer" : "";
    get("pointed").textContent = song ? [nameOf(song), labelOf(song)].filter(Boolean).join(" · ") : "";
  });
  canvas.addEventListener("click", (event) => {
    const song = nearest(event);
    if (song) play(song);
  });
  get("more").addEventListener("click", () => {
    rows += ROWS_AT_A_TIME;
    list();
  });
  get("player").addEventListener("error", () => (get("unplayable").hidden = false));
  get("filters").addEventListener("input", filter);
  get("filters").addEventListener("submit", (event) => event.preventDefault());
  new ResizeObserver(draw).observe(canvas);
  filter();
}
