const filter = document.querySelector(".filter");
if (filter) {
  const {words, standing, version, stage} = filter.elements, fields = [words, standing, version, stage];
  const bugs = [...document.querySelectorAll("[data-bug]")].map(row => {
    const card = document.getElementById(row.dataset.bug), list = text => text.split(" ");
    return {row, card, text: card.textContent.toLowerCase(),
            standing: list(row.dataset.is), version: list(row.dataset.wrongIn), stage: [row.dataset.stage]};
  });
  for (const [menu, label] of [[version, "Wrong in "], [stage, ""]]) {
    const values = [...new Set(bugs.flatMap(bug => bug[menu.name]))].filter(Boolean);
    for (const value of values.sort(new Intl.Collator("en", {numeric: true}).compare)) menu.add(new Option(label + value, value));
    menu.hidden = values.length < 2;
  }

  const show = (bug, shown) => bug.row.hidden = bug.card.hidden = !shown;
  const hideEmptyParts = () => {
    for (const part of document.querySelectorAll(".index, section:has(.bug)"))
      part.hidden = !part.querySelector(":is([data-bug], .bug):not([hidden])");
    for (const link of document.querySelectorAll("nav a"))
      link.hidden = document.getElementById(link.hash.slice(1))?.hidden;
  };
  const apply = () => {
    const wanted = words.value.toLowerCase().split(/\s+/), menus = fields.slice(1).filter(menu => menu.value);
    for (const bug of bugs)
      show(bug, wanted.every(word => bug.text.includes(word)) && menus.every(menu => bug[menu.name].includes(menu.value)));
    hideEmptyParts();
    const shown = bugs.filter(bug => !bug.row.hidden).length;
    filter.querySelector("output").value = shown < bugs.length ? `${shown} of ${bugs.length}` : "";
  };
  // Back and a reload find the filter in the history's entry.
  const remember = () => history.replaceState(fields.map(field => field.value), "");
  // A link must lead to its bug, so that one is shown in spite of the filter.
  const revealTarget = () => {
    const target = document.getElementById(location.hash.slice(1));
    const bug = bugs.find(({row, card}) => target == row || target == card);
    if (!bug?.card.hidden) return;
    show(bug, true);
    hideEmptyParts();
    target.scrollIntoView();
  };

  history.state?.forEach((value, i) => fields[i].value = value);
  filter.hidden = false;
  apply();
  revealTarget();
  filter.oninput = () => { apply(); remember(); };
  filter.onsubmit = () => false;
  onhashchange = () => { revealTarget(); remember(); };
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
