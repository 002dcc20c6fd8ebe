const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const PAGE = 30, SURE = 0.9;

const rowsOf = (columns) => Object.values(columns)[0].map((_, k) =>
  Object.fromEntries(Object.entries(columns).map(([name, values]) => [name, values[k]])));
const families = rowsOf(data.families).map((family) => ({ ...family, children: [] }));
const persons = rowsOf(data.persons).map((person) => ({ ...person, unions: [], events: [] }));
for (const event of rowsOf(data.events)) persons[event.person].events.push(event);
for (const person of persons) families[person.family]?.children.push(person);
for (const family of families) {
  family.children.sort((a, b) => born(a).localeCompare(born(b)));
  family.partners = [persons[family.husband], persons[family.wife]].filter(Boolean);
  family.members = [...family.partners, ...family.children];
  family.date = family.marriage_date ?? family.children.find((child) => child.birth_date)?.birth_date ?? "~";
  family.doubt = family.members.reduce((least, one) => Math.min(least, one.confidence), 1);
}
families.sort((a, b) => (a.date < b.date ? -1 : +(a.date > b.date))).forEach((family) =>
  family.partners.forEach((partner) => partner.unions.push(family)));
for (const family of families) family.children.forEach((child) => (child.origin = family));

// Every piece of users' text goes in as a text node.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return made;
}

function born(person) {
  return person.birth_date ?? (person.birth_year_from_age ? `${Math.floor(person.birth_year_from_age)} (from age)` : "");
}
const nameOf = (person) => [person.first, person.last].filter(Boolean).join(" ") || "(no name)";
const titleOf = (family) => family.partners.map(nameOf).join(" and ");
const linkTo = (family, text) => element("a", { href: `#${family.family_id}` }, text);
const doubt = (event) => event?.confidence < SURE && element("span", { className: "bad" }, ` ${event.confidence.toFixed(2)}`);
const eventOf = (person, register) => person.events.find((event) => event.name.startsWith(register));
const cell = (content, className = "") => element("td", { className }, content);
const table = (headers, rows) => element("div", { className: "scroll" }, element("table", {},
  element("thead", {}, element("tr", {}, headers.map((header) => element("th", {}, header)))),
  element("tbody", {}, rows.map((cells) => element("tr", {}, cells)))));

function life(person, family) {
  const isChild = person.origin === family;
  const unions = person.unions.filter((union) => union !== family).map((union) => {
    const other = union.partners.find((partner) => partner !== person);
    return linkTo(union, `${other ? `with ${nameOf(other)}` : "with no partner named"} ${union.marriage_date?.slice(0, 4) ?? ""}`);
  });
  return [
    cell(isChild ? "Child" : person === persons[family.husband] ? "Husband" : "Wife"),
    cell(nameOf(person)),
    cell([born(person), doubt(eventOf(person, "births"))]),
    cell([person.death_date, doubt(eventOf(person, "deaths"))]),
    cell([!isChild && person.origin && linkTo(person.origin, `child of ${titleOf(person.origin)}`), unions], "long"),
  ];
}

function records(family) {
  return table(["Person", "Mention", "Confidence", "Record"], family.members.flatMap((person) => person.events.map((event) => {
    const headers = data.headers[event.name.split(":")[0]];
    const text = event.cells.split("\x1f").map((value, k) => value && `${headers[k]}: ${value}`).filter(Boolean);
    return [cell(nameOf(person)), cell(event.name), cell(doubt(event) || event.confidence.toFixed(2)), cell(text.join("; "), "long")];
  })));
}

function card(family) {
  const badge = (text) => element("span", { className: "badge" }, text);
  const details = element("details", {}, element("summary", {}, "Records"));
  details.addEventListener("toggle", () => details.append(records(family)), { once: true });
  return element("article", {},
    element("div", { className: "heading" },
      element("h2", {}, titleOf(family)), linkTo(family, family.family_id),
      family.marriage_date && badge(`married ${family.marriage_date}`),
      family.end_date && badge(`${family.ended_by} ${family.end_date}`)),
    table(["", "Name", "Born", "Died", "Other families"], family.members.map((person) => life(person, family))),
    details);
}

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const textOf = (family) => (family.text ??= plain([family.family_id, ...family.members.flatMap((person) =>
  [nameOf(person), ...person.events.flatMap((event) => [event.name, event.cells])])].join(" ")));
let listed = [];

function showMore() {
  $("families").append(...listed.splice(0, PAGE).map(card));
  $("more").hidden = !listed.length;
}

function show() {
  const words = plain($("search").value).split(/\s+/).filter(Boolean), chosen = location.hash.slice(1);
  listed = families.filter((family) =>
    chosen ? family.family_id === chosen : words.every((word) => textOf(family).includes(word)));
  if ($("order").value === "doubt") listed.sort((a, b) => a.doubt - b.doubt);
  $("count").textContent = `${listed.length.toLocaleString("en")} ${listed.length === 1 ? "family" : "families"}.`;
  $("all").hidden = !chosen;
  $("families").replaceChildren();
  showMore();
}

const { counts } = data;
$("summary").textContent = `${counts.persons.toLocaleString("en")} persons in ${counts.families.toLocaleString("en")} families.`;
$("cut").hidden = counts.families === families.length;
$("cut").textContent = `This page shows ${families.length.toLocaleString("en")} of the families. The tables and tree.ged hold them all.`;
$("controls").addEventListener("submit", (event) => event.preventDefault());
$("controls").addEventListener("input", () => (location.hash.length > 1 ? (location.hash = "") : show()));
$("more").addEventListener("click", showMore);
addEventListener("hashchange", show);
show();
