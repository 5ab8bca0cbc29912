// The solvers and tasks that the reader has picked. Picking none shows all.
let picks = new URLSearchParams(location.search);
const picked = (kind, name) => !picks.has(kind) || picks.getAll(kind).includes(name);

function applyPicks() {
  const offered = all(".picker [value]").map((button) => [button.parentNode.dataset.kind, button.value]);
  picks = new URLSearchParams(offered.filter(([kind, name]) => picks.getAll(kind).includes(name)));
  for (const button of all(".picker button")) {
    const chosen = picks.getAll(button.parentNode.dataset.kind);
    button.setAttribute("aria-pressed", button.value ? chosen.includes(button.value) : !chosen.length);
  }
  const names = [...picks.values()].join(", ");
  document.getElementById("picked").textContent = names && `Showing only ${names}. Findings, ranks and ratios still cover everything that was run.`;
  for (const mark of all("[data-solver]")) mark.classList.toggle("faded", !picked("solver", mark.dataset.solver));
  for (const block of all("[data-task]")) block.hidden = !picked("task", block.dataset.task);
  for (const section of all("section")) {
    section.hidden = all(":scope > div > *", section).every((block) => block.hidden);
    all("nav a").find((link) => link.getAttribute("href") === `#${section.id}`).hidden = section.hidden;
  }
  all(".table").forEach(showRows);
  fitTables();
}

function pick(button) {
  const kind = button.parentNode.dataset.kind, before = picks.getAll(kind), name = button.value;
  const after = before.includes(name) ? before.filter((other) => other !== name) : [...before, name];
  picks.delete(kind);
  if (name) for (const each of after) picks.append(kind, each);
  // A notebook's frame has no address to keep them in.
  if (location.protocol !== "about:") history.pushState(null, "", `?${picks}${location.hash}`);
  keepingPlace(applyPicks);
}

// What the reader is looking at stays where it is, though the tables above it change in length.
function keepingPlace(change) {
  const edge = document.querySelector("nav").getBoundingClientRect();
  const places = all("h2, figure, .table").map((block) => [block, block.getBoundingClientRect()]);
  change();
  const seen = places.find(([block, box]) => box.bottom > edge.bottom && block.offsetParent);
  if (seen && edge.top <= 0) scrollBy(0, seen[0].getBoundingClientRect().top - seen[1].top);
}

for (const button of all(".picker button")) button.addEventListener("click", () => pick(button));
addEventListener("popstate", () => {
  picks = new URLSearchParams(location.search);
  applyPicks();
});
addEventListener("DOMContentLoaded", applyPicks);
