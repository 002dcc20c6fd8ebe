// What the reader can do to a family, by button or by key.

const MOST_CHOICES = 8;

function say(text, trouble = false) {
  byId("status").textContent = text;
  byId("status").className = trouble ? "bad" : "";
}

// Redraw after a change of decisions, with the card of `record` where `family` was.
function changed(message, family, record) {
  const [place, position] = [placeOf(family), matches.indexOf(family)];
  keep();
  replay();
  ticked.clear();
  select();
  const next = matches.includes(familyOf[record]) ? familyOf[record] : matches[Math.min(position, matches.length - 1)];
  draw({ ...place, family: next?.id });
  cardOf(next)?.focus({ preventScroll: true });
  say(message);
}

// `stays` is a record whose family should keep the place of this one.
function act(family, involved, step, stays = family.members[0]) {
  const cut = involved.find((each) => each.unseen);
  if (cut) return say(`The page holds only part of ${title(cut)}, so it cannot be decided here.`, true);
  take({ ...step(), at: records.id[stays] });
  changed(`${work.steps.at(-1).note}.`, family, stays);
}

function travel(steps) {
  const step = work.steps[work.done + Math.min(steps, 0)];
  if (!step) return;
  work.done += steps;
  changed(`${steps < 0 ? "Undone" : "Done again"}: ${step.note}.`, currentCard()?.family, recordNamed.get(step.at));
}

// An action on the card's ticked records, or else on the one with the focus.
const onTicked = (own, run) => (family, node) => {
  const boxes = [...node.querySelectorAll("input")].filter((box) => (familyOf[box.dataset.record] === family) === own);
  const chosen = boxes.some((box) => box.checked) ? boxes.filter((box) => box.checked) : boxes.filter((box) => box === document.activeElement);
  const some = own && family.size === 1 ? family.members : chosen.map((box) => Number(box.dataset.record));
  if (!some.length) return say(own ? `First tick one or more records of ${title(family)}.` : `First tick the records to bring into ${title(family)}.`, true);
  return run(family, some, without(family.members, some)[0]);
};

// Ask for another family: those that came close, or any that a search finds.
function choose(question, family, then) {
  const dialog = byId("chooser"), box = byId("choice");
  const near = unique([...comparedWith(family), ...rivalsOf(family).map((r) => familyOf[r])]);
  const summary = (record) => columns.slice(0, data.leading).map((column) => cell(column, record)).filter(Boolean).join(" · ");
  box.oninput = () => {
    const wanted = search(box.value), some = box.value.trim() ? without(matching(families, wanted), [family]) : near;
    byId("choices").replaceChildren(...some.slice(0, MOST_CHOICES).map((other) => button(
      [html("strong", {}, capital(title(other))), `, ${counted(other.size, "record")}: `, summary(other.members.find(wanted.holds) ?? other.members[0])],
      "choice", () => { dialog.close(); then(other); })));
    if (!some.length) byId("choices").append(box.value.trim() ? "Nothing matches." : "Type a name or an id.");
  };
  box.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    byId("choices").querySelector("button")?.click();
  };
  byId("question").textContent = question;
  box.value = "";
  box.oninput();
  dialog.showModal();
}

const several = (family) => family.size > 1;
const ACTIONS = [
  { name: "Confirm", key: "c", run: (family) => act(family, [family], () => confirming(family)) },
  { name: "Take out", key: "x", applies: several,
    run: onTicked(true, (family, some, stays) => act(family, [family], () => takingOut(family, some), stays)) },
  { name: "Split off", key: "s", applies: several,
    run: onTicked(true, (family, some, stays) => stays === undefined
      ? say("Leave at least one record unticked.", true) : act(family, [family], () => splitting(family, some), stays)) },
  { name: "Move to…", key: "m",
    run: onTicked(true, (family, some, stays) =>
      choose(`Move ${listed(some)} to`, family, (target) => act(family, [family, target], () => moving(some, target), stays))) },
  { name: "Bring in", key: "b", applies: (family, shown) => shown.some((r) => familyOf[r] !== family),
    run: onTicked(false, (family, some) => act(family, [family, ...some.map((r) => familyOf[r])], () => moving(some, family))) },
  { name: "Merge with…", key: "g",
    run: (family) => choose(`Merge ${title(family)} with`, family, (other) => act(family, [family, other], () => merging(family, other))) },
  { name: "Compare with…", key: "v",
    run: (family) => choose(`Compare ${title(family)} with`, family, (other) => comparedWith(family).includes(other) || toggleComparison(family, other)) },
];

function stepThrough(nodes, from, by) {
  nodes[Math.max(0, Math.min(nodes.indexOf(from) + by, nodes.length - 1))]?.focus();
}

function nextCard(by) {
  const from = document.activeElement.closest("article"), next = from ? matches[matches.indexOf(from.family) + by] : currentCard()?.family;
  if (!next) return;
  if (cardOf(next)) goTo({ family: next.id });
  else draw({ family: next.id });
  cardOf(next).focus({ preventScroll: true });
}

function onKey(event) {
  const { key, target } = event, node = currentCard();
  if (target.matches("input[type=search], select") || byId("chooser").open || event.altKey) return;
  const nextRecord = (by) => target.closest("article") && (() => stepThrough([...node.querySelectorAll("input")], target, by));
  const keys = event.ctrlKey || event.metaKey ? { z: () => travel(-1), Z: () => travel(1), y: () => travel(1) } : {
    ...Object.fromEntries(ACTIONS.map(({ key, name }) => [key, () => pressed(node, name)])),
    j: () => nextCard(1), k: () => nextCard(-1), u: () => travel(-1), r: () => travel(1), "/": () => byId("search").focus(),
    ArrowDown: nextRecord(1), ArrowUp: nextRecord(-1),
  };
  if (!keys[key]) return;
  event.preventDefault();
  keys[key]();
}

// A key acts only on the card that is outlined, so that it never decides a family unseen.
function pressed(node, name) {
  if (node?.contains(document.activeElement)) named(node, name)?.click();
  else say(`First click a ${noun}, or press j to choose one.`, true);
}

async function load({ target }) {
  const [file] = target.files;
  try {
    take(await loading(file));
    changed(`${work.steps.at(-1).note}.`, currentCard()?.family);
  } catch (error) {
    say(`${file.name} was not loaded: ${error.message}`, true);
  }
  target.value = "";
}
