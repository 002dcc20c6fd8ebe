// Wiring the controls, and the first drawing.

restore();
replay();

for (const flag of unique(families.flatMap(flagsOf)).sort()) FILTERS.set(flag, [flagName(flag), (family) => flagsOf(family).includes(flag)]);
for (const [id, choices] of [["filter", FILTERS], ["order", ORDERS]]) {
  byId(id).append(...[...choices].map(([value, [name]]) => new Option(name, value)));
}
truth?.categories.forEach(([code, name, , total]) => byId("categories").append(button(
  [html("strong", {}, code), ` ${name}: ${total.toLocaleString("en")}`], code,
  () => navigate(() => filter({ category: view.category === code ? "" : code })), { "data-category": code })));

// One search is one step of the history, however many keys it takes.
let typing = false;
byId("search").oninput = ({ target }) => {
  const change = () => filter({ search: target.value });
  if (typing) change();
  else navigate(change);
  typing = true;
};
byId("search").onblur = () => typing = false;
byId("filter").onchange = ({ target }) => navigate(() => filter({ show: target.value }));
byId("order").onchange = ({ target }) => navigate(() => filter({ order: target.value }));
byId("wide").onchange = ({ target }) => {
  view.wide = target.checked;
  draw(scrollY ? placeOf(currentCard()?.family) : {});
};
byId("controls").onsubmit = (event) => {
  event.preventDefault();
  list.firstChild?.focus();
};
byId("before").onclick = () => extend(true);
byId("more").onclick = () => extend(false);
byId("undo").onclick = () => travel(-1);
byId("redo").onclick = () => travel(1);
byId("download").onclick = download;
byId("load").onclick = () => byId("file").click();
byId("file").onchange = load;
byId("cancel").onclick = () => byId("chooser").close();
onkeydown = onKey;

let drawnWidth = innerWidth, pause;
onscroll = () => {
  if (innerWidth !== drawnWidth || printing) return;
  place = scrollY ? placeOf(currentCard()?.family) : {};
  clearTimeout(pause);
  pause = setTimeout(writeAddress, 100);
};
onresize = () => {
  if (innerWidth !== drawnWidth && !printing) draw({ ...place, top: Math.max(place.top, 0) });
  drawnWidth = innerWidth;
};
onbeforeprint = onafterprint = ({ type }) => {
  printing = type === "beforeprint";
  draw(place);
};
onpopstate = () => {
  typing = false;
  readAddress();
};
// The same page may be open in another tab.
onstorage = ({ key }) => {
  if (key !== STORE) return;
  restore();
  replay();
  select();
  draw(place);
};

history.scrollRestoration = "manual";
readAddress();
