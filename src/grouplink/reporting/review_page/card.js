// One family's card: its heading, timeline, table, buttons and drawings.

const FIRST_ROWS = 40, MOST_PRINTED_ROWS = 1000, MOST_DRAWINGS = 8;
const COLOURS = ["#0b63a8", "#c04a00", "#007a5a", "#a04a86", "#7a6400", "#4b3fb0", "#333333"];

const ticked = new Set(), explained = new Set(), rowLimits = new Map();
let printing = false;

const flagName = (flag) => data.flags[flag]?.[0] ?? flag;
function flagsOf(family) {
  const { members } = family;
  const clash = () => members.some((r, k) => breaksRule(members[0], r) || breaksRule(members[k - 1], r));
  return family.flags ??= unique([...isIntact(family) ? members.flatMap((r) => records.flags[r].split(";")) : [], clash() && "dates"]).filter(Boolean);
}

const familyNamed = (id) => families.find((family) => family.id === id) ?? familyOf[linked.get(data.families.id.indexOf(id))?.[0] ?? recordNamed.get(id.replace(/^new-/, ""))];
const comparedWith = (family) =>
  without(unique(view.compared.filter(([id]) => id === family.id).map(([, other]) => familyNamed(other))), [family, undefined]);

function heading(family) {
  const confidences = family.members.filter((r) => !isMoved(r)).map((r) => records.confidence[r]).filter((value) => value !== null);
  const lowest = confidences.reduce((a, b) => Math.min(a, b), 1);
  const badge = (text, kind, title) => html("span", { class: `badge ${kind}`, title }, text);
  return html("div", { class: "heading" },
    html("h2", {}, html("a", { href: address({ ...view, family: family.id }), onclick: (event) => pointAt(event, family) }, capital(title(family)))),
    html("span", { class: "quiet" }, counted(family.size, "record")),
    family.decided ? badge(audit ? "Checked" : "Decided", "decided")
      : confidences.length ? badge(`Lowest confidence ${percent(lowest)}`, lowest < 0.5 ? "warning" : "")
      : !audit && !hasConfidence && family.size > 1 && badge(`Lowest agreement ${percent(data.families.agreement[family.base])}`, ""),
    flagsOf(family).map((flag) => badge(flagName(flag), "warning", data.flags[flag]?.[1])));
}

function drawings(family, trueFamilies, others, look) {
  const side = (name, clusters, draw) => html("div", {}, html("h3", {}, name),
    html("div", { class: "clusters" }, clusters.slice(0, MOST_DRAWINGS).map(draw),
      clusters.length > MOST_DRAWINGS && `and ${clusters.length - MOST_DRAWINGS} more`));
  return html("div", { class: "drawings" },
    side("True", trueFamilies, (t) => clusterDrawing(trueMembers.get(t), truth.size[t], look)),
    side("Predicted", [family, ...others], (f) => clusterDrawing(f.members, f.size, look, f === family)));
}

function comparison(family, other) {
  return {
    heading: [
      html("span", { tabindex: "-1", "data-name": `comparison ${other.id}`, class: "caption" }, `For comparison: ${title(other)}`),
      button("Merge", `merge ${other.id}`, () => act(family, [family, other], () => merging(family, other)), { class: "link" }),
      button("Close", `close ${other.id}`, () => toggleComparison(family, other), { class: "link" }),
    ],
    rows: other.members.slice(0, FIRST_ROWS),
  };
}

function card(family, width) {
  const limit = Math.max(rowLimits.get(family.id) ?? FIRST_ROWS, printing * MOST_PRINTED_ROWS);
  const own = family.members.filter((r, k) => k < limit || found.holds(r) || audit?.sample.includes(r)).slice(0, 2 * limit);
  const trueFamilies = truth ? unique(own.filter((r) => truth.category[r] >= 0).map((r) => truth.family[r])) : [];
  const others = without(unique(trueFamilies.flatMap((t) => trueMembers.get(t)).map((r) => familyOf[r])), [family]).slice(0, MOST_DRAWINGS - 1);
  const compared = comparedWith(family);
  const near = audit ? own.flatMap((r) => [...linked.get(records.family[r]), ...audit.missed[r] ?? []]) : [];
  const missed = unique(near).filter((r) => ![family, ...compared].includes(familyOf[r])).slice(0, FIRST_ROWS);
  const sections = [
    { rows: own },
    ...compared.map((other) => comparison(family, other)),
    ...without(others, compared).map((other) =>
      ({ heading: `Holds records that truly belong with these: ${title(other)}`, rows: other.members.slice(0, FIRST_ROWS) })),
    { heading: `Not in this ${noun}, but the likeliest to have been missed`, rows: missed },
  ].filter(({ rows }) => rows.length);

  const numbered = sections.flatMap(({ rows }) => rows);
  const look = (r) => ({
    id: records.id[r],
    number: String(numbered.indexOf(r) + 1 || ""),
    colour: truth ? COLOURS[trueFamilies.indexOf(truth.family[r])] ?? "#6b7686" : COLOURS[+(familyOf[r] !== family)],
  });
  const births = inDateOrder(numbered.filter((r) => records.born[r] && [family, ...compared].includes(familyOf[r])))
    .map((r) => ({ days: records.born[r], look: look(r) }));
  const showMore = () => redrawCard(family, `tick ${family.members[limit]}`, () => rowLimits.set(family.id, 5 * limit));
  const node = html("article", { tabindex: "-1", class: family.decided && "decided" },
    heading(family),
    births.length && timeline(births, width),
    table(family, sections, look),
    own.length < family.size && html("p", { class: "quiet" }, `Showing ${own.length} of ${counted(family.size, "record")}. `,
      own.length < family.members.length && button("Show more of them", "rows", showMore, { class: "link" })),
    html("div", { class: "actions" }, ACTIONS.filter(({ applies }) => applies?.(family, numbered) ?? true)
      .map(({ name, key, run }) => button(name, name, () => run(family, node), { title: `Key: ${key}`, "aria-keyshortcuts": key }))),
    trueFamilies.length && drawings(family, trueFamilies, others, look));
  return Object.assign(node, { family });
}
