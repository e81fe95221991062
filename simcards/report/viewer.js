// Shows the frames that the engine wrote. It knows no rules, and puts all text in as text.
const deals = JSON.parse(document.getElementById("deals").textContent);
const part = (name) => document.getElementById(name);
let deal, at;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function shape(tag, attributes) {
  const made = document.createElementNS(part("graph").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

// The last choice of eyes sees every hand.
const eyes = () => part("eyes").selectedIndex;
const sees = (seat) => [deal.seats.length, seat, deal.seats[seat].shown_to].includes(eyes());
const adviceAt = (frame) => (frame.advice && sees(frame.mover) ? frame.advice : null);

function card(face, frame) {
  const suit = face.slice(-1);
  const made = element("span", "card", element("b", "", face.slice(0, -1)), element("i", "", suit + "\ufe0e"));
  made.classList.toggle("red", "♥♦".includes(suit));
  made.classList.toggle("played", Boolean(frame.played?.includes(face)));
  made.classList.toggle("better", Boolean(adviceAt(frame)?.better.includes(face)));
  return made;
}

function seatRow(seat, frame) {
  const faces = sees(seat) ? frame.hands[seat] : frame.seen[seat];
  const backs = frame.hands[seat].slice(faces.length).map(() => element("span", "card back"));
  const name = element("div", "name", deal.seats[seat].name, element("small", "", frame.notes[seat]));
  const hand = element("div", "cards", ...faces.map((face) => card(face, frame)), ...backs);
  return element("div", seat === frame.mover ? "seat to-move" : "seat", name, hand);
}

function drawGraph() {
  const graph = part("graph");
  const [width, height] = [graph.clientWidth, graph.clientHeight];
  const x = (index) => 8 + ((width - 16) * index) / Math.max(deal.frames.length - 1, 1);
  const y = (chance) => 8 + (height - 16) * (1 - chance);
  graph.replaceChildren(
    shape("line", { class: "half", x1: 0, x2: width, y1: y(0.5), y2: y(0.5) }),
    shape("line", { class: "now", x1: x(at), x2: x(at), y1: 0, y2: height }),
  );
  const advised = [...deal.frames.entries()].filter(([, frame]) => adviceAt(frame));
  deal.seats.forEach((_, seat) => {
    const own = advised.filter(([, frame]) => frame.mover === seat);
    const points = own.map(([index, frame]) => `${x(index)},${y(frame.advice.chance)}`);
    graph.append(shape("polyline", { class: `chances seat-${seat}`, points: points.join(" ") }));
  });
  for (const [index, { advice }] of advised.filter(([, frame]) => frame.advice.grade)) {
    graph.append(shape("circle", { class: advice.grade, cx: x(index), cy: y(advice.chance), r: 5 }));
  }
}

function go(index) {
  at = Math.min(Math.max(index, 0), deal.frames.length - 1);
  const frame = deal.frames[at];
  const advice = adviceAt(frame);
  const piles = frame.piles.map(([label, faces]) =>
    element("div", "", element("small", "", label), element("div", "cards", ...faces.map((face) => card(face, frame)))),
  );
  part("centre").replaceChildren(element("p", "", frame.line), element("div", "piles", ...piles));
  part("seats").replaceChildren(...deal.seats.map((_, seat) => seatRow(seat, frame)));
  part("seats").childNodes.forEach((row, seat) => row.classList.add(`seat-${seat}`));
  part("count").textContent = frame.said ? `Move ${at + 1} of ${deal.frames.length - 1}` : "The end";
  part("said").textContent = frame.said ? frame.said[eyes()] : deal.result;
  part("advice").className = advice?.grade ?? "";
  part("advice").replaceChildren(...(advice ? [advice.text] : []));
  if (advice?.retry) part("advice").append(" To try again: ", element("code", "", advice.retry));
  drawGraph();
}

function nextMistake() {
  const mistakes = [...deal.frames.keys()].filter((index) => adviceAt(deal.frames[index])?.grade);
  go(mistakes.find((index) => index > at) ?? mistakes[0] ?? at);
}

function open(index) {
  deal = deals[index];
  const choices = [...deal.seats.map((seat) => `As ${seat.name} saw it`), "All hands"];
  part("eyes").replaceChildren(...choices.map((text) => new Option(text)));
  part("eyes").selectedIndex = deal.eyes ?? deal.seats.length;
  go(0);
}

const steps = {
  ArrowLeft: () => go(at - 1),
  ArrowRight: () => go(at + 1),
  Home: () => go(0),
  End: () => go(Infinity),
  m: nextMistake,
};
for (const button of document.querySelectorAll("[data-key]")) button.onclick = steps[button.dataset.key];
document.onkeydown = (event) => {
  if (Object.hasOwn(steps, event.key) && !(event.altKey || event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    steps[event.key]();
  }
};
let touched = 0;
part("table").addEventListener("touchstart", (event) => (touched = event.changedTouches[0].clientX), { passive: true });
part("table").addEventListener("touchend", (event) => {
  const swipe = touched - event.changedTouches[0].clientX;
  if (Math.abs(swipe) > 50) go(at + Math.sign(swipe));
});
part("graph").onclick = (event) => {
  const box = part("graph").getBoundingClientRect();
  go(Math.round(((event.clientX - box.left - 8) / (box.width - 16)) * (deal.frames.length - 1)));
};
part("eyes").onchange = window.onresize = () => go(at);
part("deal").replaceChildren(...deals.map((each) => new Option(each.title)));
part("deal").hidden = deals.length < 2;
part("deal").onchange = () => open(part("deal").selectedIndex);
open(0);
