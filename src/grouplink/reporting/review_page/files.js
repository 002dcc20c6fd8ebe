// Keeping the work: in the browser between visits, and in a file.

const STORE = `grouplink ${data.key}`;

function restore() {
  try {
    work = JSON.parse(localStorage.getItem(STORE)) ?? work;
  } catch {
    // Without storage the page still works, and `keep` warns.
  }
}

function keep() {
  try {
    localStorage.setItem(STORE, JSON.stringify(work));
  } catch {
    byId("unkept").hidden = false;
    onbeforeunload = (event) => event.preventDefault();
  }
}

const sampledFamilies = () => unique(audit.sample.map((r) => familyOf[r]));

function download() {
  const rows = !audit ? [HEADER, ...decisions] : [
    ["record_id", "family_id", "fingerprint"],
    ...sampledFamilies().filter((family) => family.decided)
      .flatMap((family, k) => family.members.map((r) => [records.id[r], `T${k + 1}`, records.fingerprint[r]])),
  ];
  const quoted = (text) => /[",;\t|\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  const file = new Blob(["\ufeff", ...rows.map((row) => row.map(quoted).join(",") + "\n")], { type: "text/csv" });
  html("a", { href: URL.createObjectURL(file), download: audit ? "checked.csv" : "decisions.csv" }).click();
}

// A spreadsheet may have saved the file again, with its own separator and encoding.
function parsed(bytes) {
  let text = new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8").decode(bytes);
  if (text.includes("\ufffd")) text = new TextDecoder("windows-1252").decode(bytes);
  const [separator] = text.replace(/"[^"]*"/g, "").match(/[,;\t]/) ?? ",";
  const cells = new RegExp(`(?:"((?:[^"]|"")*)"|([^${separator}\\r\\n]*))(${separator}|\\r\\n?|\\n|$)`, "gy");
  const rows = [[]];
  for (const [, quoted, plain, end] of text.matchAll(cells)) {
    rows.at(-1).push((quoted?.replaceAll('""', '"') ?? plain).trim());
    if (end !== separator) rows.push([]);
  }
  return rows.filter((row) => row.some(Boolean));
}

function decisionsIn(table) {
  const isVerdict = (text) => /^(same|different)$/i.test(text);
  const header = table[0]?.some(isVerdict) ? [] : (table.shift() ?? []).map((name) => name.toLowerCase());
  const column = table[0]?.findLastIndex(isVerdict);
  if (column < 0 || table.some((row) => row.length < 3 || !isVerdict(row[column]))) {
    throw new Error("each row needs two ids, and “same” or “different”.");
  }
  return table.map((row) => [
    ...row.toSpliced(column, 1).slice(0, 2), row[column].toLowerCase(), ...HEADER.slice(3).map((name) => row[header.indexOf(name)] ?? ""),
  ]);
}

// An audit's file lists whole true groups. Each is tied, and apart from the rest of its records' families.
function checksIn([header, ...table]) {
  if (header?.[0] !== "record_id" || header[1] !== "family_id") throw new Error("its columns must be record_id and family_id.");
  return [...grouped(table, (row) => row[1]).values()].flatMap((group) => {
    const [[first, , print = ""]] = group, own = group.map(([id]) => recordNamed.get(id));
    const others = without(own.flatMap((r) => linked.get(records.family[r]) ?? []), own);
    return [
      ...group.map(([id, , its = ""]) => [first, id, "same", "", print, its]),
      ...others.map((r) => [records.id[r], first, "different", "", records.fingerprint[r], print]),
    ];
  });
}

// A few records may have been corrected since. Most of them changed, or any on another row, means other records.
function checkRecords(rows) {
  const prints = new Map(rows.flatMap((row) => [[row[0], row[4]], [row[1], row[5]]]));
  const lost = [...prints.keys()].filter((id) => !recordNamed.has(id));
  if (lost.length && everyone.length === data.totals.records) {
    throw new Error(`it belongs to other records. Here, no record has the id ${lost[0]}.`);
  }
  const known = [...prints].filter(([id, print]) => print && recordNamed.has(id));
  const changed = known.filter(([id, print]) => print !== records.fingerprint[recordNamed.get(id)]);
  const present = new Set(data.numbered ? records.fingerprint : []);
  if (2 * changed.length > known.length || changed.some(([, print]) => present.has(print))) {
    throw new Error(`it belongs to other records: ${changed[0][0]} is not the record that was decided on.` +
      (audit ? "" : " If rows have only moved or gained a column, give the file to grouplink review --decisions."));
  }
}

function contradictions(rows) {
  const root = ties(rows);
  return rows.filter(([a, b, verdict]) => verdict === "different" && root(a) === root(b));
}

// The page's decisions that cannot stand beside a file's. Links are kept before partings.
function overruledBy(rows) {
  const root = ties([...rows, ...decisions]);
  const disputed = new Set(contradictions([...rows, ...decisions]).map(([a]) => root(a)));
  const inDispute = ([a, b]) => disputed.has(root(a)) && root(a) === root(b);
  const standing = rows.filter(inDispute), overruled = [];
  for (const row of decisions.filter(inDispute).sort((a, b) => b[2].localeCompare(a[2]))) {
    (contradictions([...standing, row]).length ? overruled : standing).push(row);
  }
  return overruled;
}

// The step that adds a file's decisions to the page's.
async function loading(file) {
  const table = parsed(new Uint8Array(await file.arrayBuffer()));
  const add = audit ? checksIn(table) : decisionsIn(table);
  checkRecords(add);
  const [clash] = contradictions(add);
  if (clash) throw new Error(`it says that ${clash[0]} and ${clash[1]} are both the same and different.`);
  const overruled = overruledBy(add);
  const named = overruled.slice(0, 3).map(([a, b, verdict]) => `${a} and ${b} ${verdict}`).join("; ");
  const note = named && `, which overrules ${counted(overruled.length, "earlier decision")} (${named}${overruled.length > 3 ? "; …" : ""})`;
  return { note: `Loaded ${file.name}${note}`, add, drop: overruled.map(rowKey) };
}
