// Runs inside the partition view. src/view.ts is its other half.

const host = acquireVsCodeApi();
const main = document.querySelector("main");
let shown;

window.addEventListener("message", ({ data: { html, note } }) => {
  if ((html ?? note) === shown) {
    return;
  }
  shown = html ?? note;
  main.classList.toggle("note", html === undefined);
  if (html === undefined) {
    main.textContent = note;
  } else {
    main.innerHTML = html;
  }
  for (const region of main.querySelectorAll("[data-range]")) {
    region.tabIndex = 0;
  }
});

function goToSource({ target }) {
  const range = target.closest("[data-range]")?.dataset.range;
  if (range) {
    host.postMessage({ range });
  }
}

main.addEventListener("click", goToSource);
main.addEventListener("keydown", (event) => event.key === "Enter" && goToSource(event));
host.postMessage({});
