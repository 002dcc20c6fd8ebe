// A card's table: a row for each record, with the values shaded that differ from its family's.

const MOST_PRINTED_COLUMNS = 16;

// A near miss has the letters marked that set it apart from the usual value.
function marked(text, usual) {
  const [a, b] = [[...text], [...usual]];
  const same = (i) => folded(a.at(i)) === folded(b.at(i));
  const shortest = Math.min(a.length, b.length);
  let head = 0, tail = 0;
  while (head < shortest && same(head)) head++;
  while (head + tail < shortest && same(-1 - tail)) tail++;
  if (2 * (head + tail) < a.length) return text;
  const part = (from, to) => a.slice(from, to).join("");
  return [part(0, head), html("mark", {}, part(head, a.length - tail)), part(a.length - tail)];
}

// A function that gives a record's cell. Compared families are held against this family's usual value too.
function valueCells(column, family) {
  const holders = column.keys ? family.members.filter((r) => column.keys[r] >= 0) : [];
  const [[usual] = []] = [...grouped(holders, (r) => column.keys[r]).values()].sort((a, b) => b.length - a.length);
  return (record) => {
    const text = cell(column, record), kind = text.length > 20 ? "long" : "";
    if (usual === undefined || [-1, column.keys[usual]].includes(column.keys[record])) return html("td", { class: kind }, text);
    return html("td", { class: `differs ${kind}`, title: `Usually: ${cell(column, usual)}` }, marked(text, cell(column, usual)));
  };
}

function gapCell(record) {
  const { members } = familyOf[record], previous = members[members.indexOf(record) - 1];
  const [before, born] = [records.born[previous], records.born[record]];
  if (!before || !born) return html("td");
  // Where one date lies within the other, as for twins baptised on one day, nothing shows a gap.
  if ((before[0] - born[0]) * (before[1] - born[1]) <= 0) return html("td");
  const days = middleDay(record) - middleDay(previous), bad = breaksRule(previous, record);
  const about = born[0] === born[1] && before[0] === before[1] ? "" : "about ";
  const gap = days < 60 ? counted(Math.round(days), "day")
    : days < 700 ? counted(Math.round(days / 30.44), "month") : `${(days / YEAR).toFixed(1)} years`;
  return html("td", { class: bad && "bad", title: bad && data.flags.dates[1] }, about + gap, bad && " (!)");
}

const alternativeOf = (record) => familyOf[linked.get(records.alternative[record])?.[0]];
const isMoved = (record) => familyOf[record].id !== data.families.id[records.family[record]];

// Flags and reasons are about the family that `link` made, which the reader may since have changed.
const isIntact = (family) => family.size === data.families.size[family.base] && !family.members.some(isMoved);
const hasReasons = (record) => data.reasons[record] && isIntact(familyOf[record]);

const comparing = (family, other, record) => other === family ? `this ${noun}`
  : button(other.id, `compare ${record}`, () => toggleComparison(family, other), { class: "link" });

function alternativeCell(record, family) {
  const other = alternativeOf(record), share = records.alternative_confidence[record], rivals = records.alternatives[record];
  if (!hasAlternative(record) || other === familyOf[record]) return html("td");
  const name = other ? comparing(family, other, record) : records.alternative_id[record];
  return html("td", {}, name, share !== null && ` ${percent(share)}`, rivals > 1 && ` (best of ${rivals})`);
}

function confidenceCell(record, family) {
  const confidence = records.confidence[record];
  if (isMoved(record)) return html("td", {}, "moved");
  const toggle = () => redrawCard(family, `why ${record}`, () => explained.delete(record) || explained.add(record));
  return html("td", { class: confidence !== null && confidence < 0.5 && "bad" }, confidence !== null && percent(confidence),
    hasReasons(record) && button("Why?", `why ${record}`, toggle, { class: "link why", "aria-expanded": String(explained.has(record)) }));
}

// What `grouplink explain` prints for the record and the one most like it.
function reasons(record) {
  return data.reasons[record].map(({ verdict, header, rows, rival }) => html("div", { class: "reasons" },
    html("p", {}, html("strong", {}, verdict)),
    html("table", {},
      html("thead", {}, html("tr", {}, header.map((text) => html("th", {}, text)))),
      html("tbody", {}, rows.map((row) => html("tr", {}, row.map((text) => html("td", {}, text)))))),
    html("p", {}, rival)));
}

function tickCell(record, look) {
  const onchange = ({ target }) => target.checked ? ticked.add(record) : ticked.delete(record);
  return html("td", {}, html("label", {},
    html("input", { type: "checkbox", "data-name": `tick ${record}`, "data-record": String(record), checked: ticked.has(record), "aria-label": `Record ${records.id[record]}`, onchange }),
    html("span", { class: "number", style: `background: ${look.colour}` }, look.number)));
}

// sections: [{ heading, rows }]. A column that is empty in all of them is left out.
function table(family, sections, look) {
  const all = sections.flatMap(({ rows }) => rows);
  const shown = columns.filter((column, k) => (k < data.leading || view.wide) && all.some((r) => cell(column, r)));
  const category = (r) => truth.categories[truth.category[r]] ?? ["", "Unlabelled"];
  const fields = [
    ["", (r) => tickCell(r, look(r))],
    ["Record", (r) => html("td", {}, records.id[r], audit?.sample.includes(r) && html("span", { class: "badge" }, "sampled"))],
    truth && ["Category", (r) => html("td", { title: category(r)[1] }, category(r)[0] || category(r)[1])],
    hasConfidence && ["Confidence", (r) => confidenceCell(r, family)],
    all.some((r) => records.decided[r]) && ["Decided earlier", (r) => html("td", {}, records.decided[r].replace(";", ", "))],
    all.some(hasAlternative) && ["Could be in", (r) => alternativeCell(r, family)],
    audit && ["Now in", (r) => html("td", {}, familyOf[r] !== family && [comparing(family, familyOf[r], r), ` (${familyOf[r].size})`])],
    family.members.filter((r) => records.born[r]).length > 1 && ["Gap", (r) => familyOf[r] === family ? gapCell(r) : html("td")],
    ...shown.map((column) => [column.header, valueCells(column, family)]),
  ].filter(Boolean);
  const row = (r) => [
    html("tr", { class: found.holds(r) && "found" }, fields.map(([name, make], k) => fill(make(r), { "data-label": k > 1 && name }, []))),
    explained.has(r) && hasReasons(r) && html("tr", { class: "whole" }, html("td", { colspan: fields.length }, reasons(r))),
  ];
  return html("div", { class: fields.length > MOST_PRINTED_COLUMNS ? "records many" : "records" }, html("table", {},
    html("thead", {}, html("tr", {}, fields.map(([name]) => html("th", {}, name.replaceAll("_", "_\u200b"))))),
    sections.map(({ heading, rows }) => html("tbody", {},
      heading && html("tr", { class: "whole section" }, html("th", { colspan: fields.length }, heading)), rows.map(row)))));
}
