// The list of families, and the address that holds the reader's place in it.

const PAGE = 20;
const list = byId("families");

let view, found, matches, first = 0, count = PAGE;
let place = {};  // a family's id, and how far its card is from the top of the window

const FILTERS = new Map([
  ["", [audit ? "The whole sample" : `All ${nouns}`, () => true]],
  ["open", [audit ? "Not yet checked" : "Not yet decided", (family) => !family.decided]],
  ["decided", [audit ? "Checked" : "Decided", (family) => family.decided]],
  ["several", ["Two or more records", (family) => family.size > 1]],
  ["single", ["Single records", (family) => family.size === 1]],
]);
const ORDERS = new Map([
  ["", [audit ? "As drawn" : hasConfidence ? "Least confident first" : "Least alike first", () => 0]],
  ["largest", ["Largest first", (family) => -family.size]],
  ...records.born.some(Boolean) ? [["earliest", ["Earliest first", (family) => middleDay(family.members[0])]]] : [],
]);

function address({ family, search, show, order, category, wide, compared }) {
  const parts = Object.entries({ family, search, show, order, category, wide: wide && "yes" }).filter(([, value]) => value);
  return `#${new URLSearchParams([...parts, ...compared.flatMap(([a, b]) => [["compare", a], ["with", b]])])}`;
}

function readAddress() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const among = (name, valid) => valid.includes(parts.get(name)) ? parts.get(name) : "";
  view = {
    search: parts.get("search") ?? "",
    show: among("show", [...FILTERS.keys()]),
    order: among("order", [...ORDERS.keys()]),
    category: among("category", truth?.categories.map(([code]) => code) ?? []),
    wide: parts.has("wide"),
    compared: parts.getAll("compare").map((id, k) => [id, parts.getAll("with")[k] ?? id]),
  };
  [byId("search").value, byId("filter").value, byId("order").value, byId("wide").checked] = [view.search, view.show, view.order, view.wide];
  select();
  const family = parts.has("family") ? familyNamed(parts.get("family")) : undefined;
  if (family && !matches.includes(family)) matches.unshift(family);
  if (parts.has("family") && !family) say(`This page has no ${noun} ${parts.get("family")}.`, true);
  [first, count] = [history.state?.first ?? 0, history.state?.count ?? PAGE];
  draw({ family: family?.id, top: history.state?.top });
}

function writeAddress(how = "replaceState") {
  history[how]({ top: place.top, first, count }, "", address({ ...view, family: place.family }));
}

// Change the view, so that Back returns to it as it is now.
function navigate(change) {
  writeAddress();
  writeAddress("pushState");
  change();
}

function select() {
  const category = truth?.categories.findIndex(([code]) => code === view.category) ?? -1;
  const [[, passes], [, order]] = [FILTERS.get(view.show), ORDERS.get(view.order)];
  const pool = audit ? sampledFamilies() : families.filter((family) => family.base < data.listed);
  found = search(view.search);
  matches = matching(pool.filter((family) => passes(family) && (category < 0 || family.members.some((r) => truth.category[r] === category))), found, order);
  [...byId("categories").children].forEach((each, k) => each.setAttribute("aria-pressed", k === category));
  byId("meaning").textContent = category < 0 ? "" : `${view.category}: ${truth.categories[category][2]}.`;
  byId("count").textContent = `${counted(matches.length, noun, nouns)}.`;
  byId("progress").textContent = audit
    ? `${audit.sample.filter((r) => familyOf[r].decided).length} of ${audit.sample.length} checked`
    : `${families.filter((family) => family.decided).length.toLocaleString("en")} decided`;
  [byId("undo").disabled, byId("redo").disabled] = [!work.done, work.done === work.steps.length];
  byId("download").disabled = !decisions.length;
  const known = new Set(decisions.flatMap(([a, b]) => [a, b]));
  byId("earlier").hidden = everyone.every((r) => !records.decided[r] || known.has(records.id[r]));
}

const cardOf = (family) => [...list.children].find((node) => node.family === family);
const named = (node, name) => [...node.querySelectorAll("[data-name]")].find((each) => each.dataset.name === name);
const ceiling = () => Math.max(byId("controls").getBoundingClientRect().bottom, 0);
const placeOf = (family) => cardOf(family) ? { family: family.id, top: cardOf(family).getBoundingClientRect().top } : {};

// The card with the focus or the reader's place, while that is in view, or else the top one.
function currentCard() {
  const inView = (node) => node.getBoundingClientRect().bottom > ceiling() + 40 && node.getBoundingClientRect().top < innerHeight - 80;
  const cards = [...list.children];
  return [document.activeElement.closest("article"), cards.find((node) => node.family.id === place.family), ...cards].find((node) => node && inView(node));
}

function goTo(target) {
  const node = [...list.children].find(({ family }) => family.id === target.family);
  const margin = 8 + (getComputedStyle(byId("controls")).position === "sticky" ? byId("controls").offsetHeight : 0);
  if (node) scrollBy(0, node.getBoundingClientRect().top - (target.top ?? margin));
  else scrollTo(0, Math.min(scrollY, document.querySelector("header").offsetHeight));
  place = placeOf(node?.family);
  writeAddress();
}

// Only a stretch of the list is drawn: the one that holds the target.
function draw(target = {}) {
  const position = Math.max(matches.findIndex(({ id }) => id === target.family), 0);
  if (position < first || position >= first + count + PAGE) [first, count] = [position - position % PAGE, PAGE];
  else if (position >= first + count) count += PAGE;
  const width = list.clientWidth - 32;
  list.replaceChildren(...matches.slice(first, first + count).map((family) => card(family, width)));
  [byId("before").hidden, byId("more").hidden] = [!first, first + count >= matches.length];
  byId("stretch").textContent = matches.length > list.children.length ? `These are numbers ${first + 1} to ${first + list.children.length}.` : "";
  goTo(target);
}

function redrawCard(family, focus, change) {
  const target = placeOf(family);
  change();
  cardOf(family).replaceWith(card(family, list.clientWidth - 32));
  goTo(target);
  (named(cardOf(family), focus) ?? cardOf(family)).focus();
}

function toggleComparison(family, other) {
  const open = comparedWith(family).includes(other);
  const opener = family.members.find((r) => hasAlternative(r) && alternativeOf(r) === other);
  navigate(() => redrawCard(family, open ? `compare ${opener}` : `comparison ${other.id}`, () => {
    view.compared = open ? view.compared.filter(([a, b]) => a !== family.id || familyNamed(b) !== other) : [...view.compared, [family.id, other.id]];
  }));
}

function pointAt(event, family) {
  if (event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  navigate(() => goTo({ family: family.id }));
}

function extend(earlier) {
  const next = matches[earlier ? first - 1 : first + count], target = placeOf(matches[earlier ? first : first + count - 1]);
  [first, count] = [earlier ? Math.max(first - PAGE, 0) : first, count + PAGE];
  draw(target);
  cardOf(next).focus();
}

function filter(changes) {
  Object.assign(view, changes);
  select();
  [first, count] = [0, PAGE];
  draw();
}
