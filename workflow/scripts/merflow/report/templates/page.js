// The page is complete without this script, which adds a filter and a player.

for (const picker of document.querySelectorAll(".picker")) {
  const menus = [...picker.querySelectorAll("select")];
  const rows = picker.parentElement.querySelectorAll("tbody tr");
  const filter = () => {
    const wanted = menus.map((menu) => menu.value).filter(Boolean);
    for (const row of rows) {
      row.hidden = !wanted.every((entry) => row.dataset.pair.split(" ").includes(entry));
    }
  };
  picker.addEventListener("change", filter);
  picker.hidden = false;
  filter();
}

const player = Object.assign(document.createElement("audio"), { controls: true });
const problem = document.getElementById("unplayable");
player.addEventListener("error", () => (problem.hidden = false));
for (const link of document.querySelectorAll("a.play")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    problem.hidden = true;
    problem.querySelector("a").href = player.src = link.href;
    document.querySelector("tr.playing")?.classList.remove("playing");
    link.closest("tr").classList.add("playing");
    link.closest("section").append(player, problem);
    player.autoplay = true;
  });
}
