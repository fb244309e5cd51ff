const filter = document.querySelector("input");
const entries = [...document.querySelectorAll("main > *")].map((entry) => ({
  entry,
  name: entry.querySelector(".name").textContent.toLowerCase(),
}));
filter.hidden = false;
filter.addEventListener("input", () => {
  const words = filter.value.toLowerCase().split(/\s+/);
  for (const { entry, name } of entries) {
    entry.hidden = !words.every((word) => name.includes(word));
  }
});
