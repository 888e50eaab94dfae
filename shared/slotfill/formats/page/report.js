"use strict";
// A user's text reaches the page only as text nodes. A profile's facts are built when it nears the screen.

const BUILT_AT_ONCE = 12;
const ROW_HEIGHT = 42; // pixels, to hold the place of facts that are not built yet
const MONTHS = "January February March April May June July August September October November December".split(" ");
const LABELS = {
  political_religious_affiliation: "Affiliation",
  top_members_employees: "Leaders",
  number_of_employees_members: "Employees or members",
};

const byId = (id) => document.getElementById(id);
const entities = JSON.parse(byId("answers").textContent);
const entityOf = new Map();

function element(description, ...children) {
  const [tag, ...classes] = description.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...children.filter(Boolean));
  return node;
}

const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const counted = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
const percent = (confidence) => Math.round(100 * confidence);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

function label(slot) {
  const name = slot.slice(4);
  const words = name.replace(/(states?)or/, "$1 or ").replaceAll("_", " ");
  return Object.hasOwn(LABELS, name) ? LABELS[name] : words[0].toUpperCase() + words.slice(1);
}

// "1961-03-XX" reads "March 1961". Anything else stays as it is.
function readable(value) {
  const date = /^(\d{4}|XXXX)-(0[1-9]|1[0-2]|XX)-(\d\d|XX)$/.exec(value);
  return (date && [+date[3], MONTHS[date[2] - 1], +date[1]].filter(Boolean).join(" ")) || value;
}

function monogram({ name, type }) {
  const initials = name.match(/(?<![\p{L}\p{M}\p{N}'’])[\p{L}\p{N}]/gu) ?? [];
  const second = initials.length > 1 ? initials.at(type === "PER" ? -1 : 1) : "";
  const node = element(`span.monogram.${type}`, ((initials[0] ?? "") + second).toUpperCase());
  node.setAttribute("aria-hidden", "true");
  return node;
}

function sureness({ confidence }) {
  const gauge = element(confidence < 0.7 ? "span.gauge.doubtful" : "span.gauge");
  gauge.style.setProperty("--share", `${percent(confidence)}%`);
  return Object.assign(element("span.sure", gauge, element("b", `${percent(confidence)}%`)), { title: "Confidence" });
}

function quotations({ quotes, more }) {
  const figures = quotes.map(({ doc, date, start, end, pieces }) => {
    const sentence = pieces.map(([text, role]) => (role ? element(`mark.${role}`, text) : text));
    const where = `${date ? ` · ${readable(date)}` : ""} · characters\u00a0${start}\u2060–\u2060${end}`;
    return element("figure", element("blockquote", ...sentence), element("figcaption", element("cite", doc), where));
  });
  return more ? [...figures, element("p.more", `and ${counted(more, "more quotation")}`)] : figures;
}

function evidence(fill) {
  if (!fill.rivals.length) return element("div.evidence", ...quotations(fill));
  const sides = [fill, ...fill.rivals].map((side) => {
    const verdict = element("span.verdict", side === fill ? "Chosen" : "Conflicting");
    const heading = element("header", verdict, element("h3", readable(side.value)), sureness(side));
    return element("div.side", heading, ...quotations(side));
  });
  return element("div.evidence.sides", ...sides);
}

function fact(fill, previous) {
  const rivals = fill.rivals.map((rival) => readable(rival.value)).join("; ");
  const summary = element(
    "summary",
    Object.assign(element("span.slot", label(fill.slot)), { title: fill.slot }),
    element("span.claim", element("bdi", readable(fill.value)), rivals && element("span.conflict", `conflicts with ${rivals}`)),
    element("span.sources", counted(fill.documents, "source")),
    sureness(fill),
  );
  const details = element(previous?.slot === fill.slot ? "details.fill.again" : "details.fill", summary);
  const reveal = () => details.children.length === 1 && details.append(evidence(fill));
  summary.addEventListener("click", reveal);
  details.addEventListener("toggle", () => (fill.open = details.open) && reveal());
  if (fill.open) reveal();
  details.open = Boolean(fill.open);
  return details;
}

function build(entity) {
  if (entity.built) return;
  entity.built = true;
  entity.facts.className = "";
  entity.facts.replaceChildren(...entity.shown.map((fill, index) => fact(fill, entity.shown[index - 1])));
}

// The next profile is built too, so that the Tab key always finds its facts.
function buildFrom(entity) {
  build(entity);
  for (const neighbour of [entity.previous, entity.next]) if (neighbour) build(neighbour);
}

const nearing = new IntersectionObserver(
  (entries) => entries.forEach((entry) => entry.isIntersecting && build(entityOf.get(entry.target))),
  { rootMargin: "1500px 0px" },
);
const reading = new IntersectionObserver(
  (entries) => {
    const entry = entries.find(({ isIntersecting }) => isIntersecting);
    if (!entry) return;
    document.querySelector("[aria-current]")?.removeAttribute("aria-current");
    entityOf.get(entry.target).link.setAttribute("aria-current", "true");
  },
  { rootMargin: "-30% 0px -69% 0px" },
);

function add(entity, index) {
  const { id, name, type, status, documents, notes, fills } = entity;
  const kind = type === "PER" ? "Person" : "Organisation";
  const about = `${kind} · ${counted(fills.length, "fact")} from ${counted(documents, "document")} · ${id}`;
  entity.facts = element("div.unbuilt");
  entity.profile = element(
    "article.profile",
    element("header", monogram(entity), element("div", element("h2", name), element("p.about", about))),
    ...notes.map((note) => element(status === "failed" ? "p.note.failed" : "p.note", note)),
    !fills.length && documents && element("p.empty", "The documents have this name, but no fact was found."),
    entity.facts,
  );
  entity.profile.id = `profile-${index + 1}`;
  entity.profile.addEventListener("focusin", () => buildFrom(entity));
  entity.count = element("span.count");
  entity.link = element("a", monogram(entity), element("bdi", name), entity.count);
  entity.link.href = `#${entity.profile.id}`;
  entity.link.addEventListener("click", () => buildFrom(entity));
  entity.words = fold(`${name} ${id}`);
  entityOf.set(entity.profile, entity);
  byId("profiles").append(entity.profile);
  byId("contents").append(element("li", entity.link));
  reading.observe(entity.profile);
}

function wordsOf(fill) {
  const quoted = ({ doc, pieces }) => `${doc} ${pieces.map(([text]) => text).join("")}`;
  const told = ({ value, quotes }) => `${value} ${readable(value)} ${quotes.map(quoted).join(" ")}`;
  return (fill.words ??= fold(`${fill.slot} ${label(fill.slot)} ${[fill, ...fill.rivals].map(told).join(" ")}`));
}

function filter() {
  const terms = fold(byId("search").value).split(/\s+/).filter(Boolean);
  const least = Number(byId("confidence").value);
  const visible = [];
  nearing.disconnect();
  for (const entity of entities) {
    const rest = terms.filter((term) => !entity.words.includes(term));
    entity.shown = entity.fills.filter(
      (fill) => percent(fill.confidence) >= least && rest.every((term) => wordsOf(fill).includes(term)),
    );
    if (entity.built) {
      entity.built = false;
      entity.facts.className = "unbuilt";
      entity.facts.replaceChildren();
    }
    if (entity.count.textContent !== `${entity.shown.length}`) {
      entity.count.textContent = entity.shown.length;
      entity.profile.style.setProperty("--facts", `${ROW_HEIGHT * entity.shown.length}px`);
    }
    entity.profile.hidden = entity.link.parentNode.hidden = rest.length > 0 && !entity.shown.length;
    if (!entity.profile.hidden) visible.push(entity);
  }
  const filled = visible.filter(({ shown }) => shown.length);
  filled.forEach((entity, index) => {
    Object.assign(entity, { previous: filled[index - 1], next: filled[index + 1] });
    if (index < BUILT_AT_ONCE) build(entity);
    else nearing.observe(entity.profile);
  });
  const facts = sum(visible.map(({ shown }) => shown.length));
  const found = `Showing ${counted(facts, "fact")} in ${counted(visible.length, "profile")}`;
  byId("status").textContent = terms.length || least ? (visible.length ? found : "Nothing matches this search.") : "";
  byId("threshold").textContent = least ? `≥ ${least}%` : "any";
}

function introduce() {
  const people = entities.filter(({ type }) => type === "PER").length;
  const others = entities.length - people;
  const kinds = [people && counted(people, "person", "people"), others && counted(others, "organisation")];
  const fills = entities.flatMap((entity) => entity.fills);
  const disputed = fills.filter(({ rivals }) => rivals.length).length;
  const heading = entities.length === 1 ? entities[0].name : kinds.filter(Boolean).join(" and ");
  document.title = byId("heading").textContent = heading || "No profiles";
  byId("totals").textContent =
    `${counted(fills.length, "fact")}, each with the words that say so.` +
    (disputed ? ` The sources disagree on ${disputed.toLocaleString("en")}.` : "");
  document.querySelector(".columns").classList.toggle("single", entities.length < 2);
}

introduce();
entities.forEach(add);
filter();

byId("search").addEventListener("input", () => {
  filter();
  scrollTo(0, Math.min(scrollY, document.querySelector(".masthead").offsetHeight));
});
byId("confidence").addEventListener("input", filter);
byId("expand").addEventListener("click", ({ currentTarget: button }) => {
  const open = button.getAttribute("aria-pressed") === "false";
  button.setAttribute("aria-pressed", open);
  for (const { fills } of entities) for (const fill of fills) fill.open = open;
  filter();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target === byId("search")) return;
  event.preventDefault();
  byId("search").focus();
});
addEventListener("beforeprint", () => entities.forEach(build));
