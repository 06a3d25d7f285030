const filter = document.querySelector(".filter");
if (filter) {
  const [words, standing, count] = filter.elements, rows = document.querySelectorAll(".index tbody tr");
  const apply = () => {
    const wanted = words.value.toLowerCase().split(/\s+/);
    let shown = 0;
    for (const row of rows) {
      const text = [row.dataset.bug, ...[...row.cells].map(cell => cell.textContent)].join(" ").toLowerCase();
      const fits = wanted.every(word => text.includes(word)) && row.dataset.is.includes(standing.value);
      row.hidden = document.getElementById(row.dataset.bug).hidden = !fits;
      shown += fits;
    }
    for (const section of document.querySelectorAll("section:has(.bug)"))
      section.hidden = !section.querySelector(".bug:not([hidden])");
    count.value = shown < rows.length ? `${shown} of ${rows.length}` : "";
  };
  filter.hidden = false;
  filter.oninput = apply;
  filter.onsubmit = () => false;
  // A link to a bug must lead there, whatever the filter hides.
  onhashchange = () => {
    const target = document.getElementById(location.hash.slice(1));
    if (!target?.hidden) return;
    filter.reset();
    apply();
    target.scrollIntoView();
  };
}
for (const button of document.querySelectorAll("button")) {
  const details = button.nextElementSibling, text = details.querySelector("pre"), label = button.textContent;
  button.hidden = false;
  button.onclick = async () => {
    let copied = true;
    // The clipboard API exists only in secure contexts, and a page on a plain file server is none.
    try {
      await navigator.clipboard.writeText(text.textContent);
    } catch {
      details.open = true;
      getSelection().selectAllChildren(text);
      copied = document.execCommand("copy");
    }
    button.textContent = copied ? "Copied" : "Press Ctrl+C";
    setTimeout(() => button.textContent = label, 2500);
  };
}
