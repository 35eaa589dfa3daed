"use strict";
const element = (id) => document.getElementById(id);
const { points, pictures, rings, ...galleries } = JSON.parse(element("data").textContent);
const NAMES = {
  GS: "Go straight", TL: "Turn left", TR: "Turn right", GB: "Go back",
  WAYPOINT: "Turn to the waypoint", LIFT: "Lift it over", STOP: "Stop", FAULT: "Fault",
};
const GUTTER = 96;
const duration = Math.max(points.at(-1).time, pictures.at(-1).time) || 1;
const timeline = element("timeline");
const backdrop = document.createElement("canvas");
let current = pictures[0];
let timer = null;

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const percent = (share) => `${Math.round(100 * share)}%`;
const nearest = (list, time) => list.reduce((a, b) => (Math.abs(b.time - time) < Math.abs(a.time - time) ? b : a));
const sided = (value, digits, unit) =>
  value === null ? null : `${Math.abs(value).toFixed(digits)}${unit} ${value >= 0 ? "left" : "right"}`;
const xOf = (time) => GUTTER + ((timeline.clientWidth - GUTTER - 2) * time) / duration;

function show(moment) {
  current = moment;
  element("picture").src = moment.picture;
  element("rings").src = rings[moment.decision];
  element("decision").textContent = NAMES[moment.decision];
  element("reason").textContent = moment.reason;
  element("clock").textContent = `${moment.time.toFixed(1)} s`;
  element("seek").value = pictures.indexOf(pictures.includes(moment) ? moment : nearest(pictures, moment.time));
  const offsets = [sided(moment.offset_m, 2, " m"), sided(moment.offset_px, 0, " px")];
  const rows = {
    "Classifier": `${NAMES[moment.action]}, ${percent(moment.confidence)} sure`,
    ...("compared_action" in moment && { "Compared model": NAMES[moment.compared_action] }),
    ...("driver" in moment && { "Driver": NAMES[moment.driver] ?? "no label" }),
    "Road centre": offsets.filter(Boolean).join(" · ") || "no road",
    "Road heading": sided(moment.heading_deg, 1, "°") ?? "no road",
    "Branches": moment.branches,
    "Speed": `${moment.speed.toFixed(2)} m/s`,
    "Turn rate": sided(moment.turn_rate, 2, " rad/s"),
    "Frame": `${moment.frame + 1}${moment.file ? ` · ${moment.file}` : ""}`,
  };
  element("readout").replaceChildren();
  for (const [name, value] of Object.entries(rows)) {
    const row = element("readout").insertRow();
    row.appendChild(document.createElement("th")).textContent = name;
    row.insertCell().textContent = value;
  }
  drawCursor();
}

function drawStrip(pen, key, top) {
  for (let start = 0, end = 1; start < points.length; start = end++) {
    while (end < points.length && points[end][key] === points[start][key]) end++;
    const left = xOf(points[start].time);
    const width = Math.max(xOf(points[end]?.time ?? duration) - left, 2);
    if (!points[start][key]) continue;
    pen.fillStyle = colour(points[start][key]);
    pen.fillRect(left, top, width, 18);
    pen.fillStyle = "#fff";
    if (width > pen.measureText(points[start][key]).width + 8) pen.fillText(points[start][key], left + 4, top + 9);
  }
}

function drawCurve(pen, key, top, height, low, high) {
  const yOf = (value) => top + (height * (high - value)) / (high - low);
  pen.fillStyle = colour("page");
  pen.fillRect(GUTTER, top, timeline.clientWidth - GUTTER, height);
  pen.fillStyle = colour("line");
  pen.fillRect(GUTTER, yOf(0), timeline.clientWidth - GUTTER, 1);
  pen.strokeStyle = colour("accent");
  pen.beginPath();
  points.forEach((point, index) => {
    if (point[key] === null) return;
    const joined = index > 0 && points[index - 1][key] !== null;
    if (!joined) pen.moveTo(xOf(point.time) - 1, yOf(point[key]));
    pen.lineTo(xOf(point.time), yOf(point[key]));
  });
  pen.stroke();
}

function drawTimeline() {
  for (const canvas of [timeline, backdrop]) {
    canvas.width = timeline.clientWidth * devicePixelRatio;
    canvas.height = timeline.clientHeight * devicePixelRatio;
    canvas.getContext("2d").scale(devicePixelRatio, devicePixelRatio);
  }
  const pen = Object.assign(backdrop.getContext("2d"), { font: "12px system-ui", textBaseline: "middle", lineWidth: 1.5 });
  const label = (text, x, y) => Object.assign(pen, { fillStyle: colour("quiet") }).fillText(text, x, y);
  const largest = (key) => Math.max(0.1, ...points.map((point) => Math.abs(point[key])));
  const strips = [["driver", "Driver"], ["action", "Classifier"], ["compared_action", "Compared"], ["decision", "Pilot"]]
    .filter(([key]) => key in points[0]);
  const [offset, speed] = [largest("offset_m"), largest("speed")];
  const curves = [
    ["confidence", "Confidence", "0 to 100%", 0, 1],
    ["offset_m", "Offset, left up", `±${offset.toFixed(2)} m`, -offset, offset],
    ["speed", "Speed", `to ${speed.toFixed(2)} m/s`, Math.min(0, ...points.map((point) => point.speed)), speed],
  ];
  let top = 0;
  for (const [key, name] of strips) {
    label(name, 0, top + 9);
    drawStrip(pen, key, top);
    top += 22;
  }
  const pitch = (timeline.clientHeight - top - 18) / curves.length;
  for (const [key, name, range, low, high] of curves) {
    label(name, 0, top + 16);
    label(range, 0, top + 32);
    drawCurve(pen, key, top + 4, pitch - 8, low, high);
    top += pitch;
  }
  const roughly = (duration * 70) / (timeline.clientWidth - GUTTER);
  const step = [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(roughly))).find((n) => n >= roughly);
  for (let time = 0; xOf(time) < timeline.clientWidth - 30; time += step) label(`${+time.toFixed(2)} s`, xOf(time), top + 8);
  drawCursor();
}

function drawCursor() {
  const pen = timeline.getContext("2d");
  pen.clearRect(0, 0, timeline.clientWidth, timeline.clientHeight);
  pen.drawImage(backdrop, 0, 0, timeline.clientWidth, timeline.clientHeight);
  pen.fillStyle = colour("ink");
  pen.fillRect(xOf(current.time) - 1, 0, 2, timeline.clientHeight - 18);
}

function pause() {
  clearTimeout(timer);
  timer = null;
  element("play").textContent = "Play";
}

function play(index) {
  show(pictures[index]);
  if (index + 1 === pictures.length) return pause();
  element("play").textContent = "Pause";
  timer = setTimeout(play, 1000 * Math.min(pictures[index + 1].time - current.time, 0.25), index + 1);
}

function jump(moment) {
  pause();
  if (moment) show(moment);
}

element("seek").max = pictures.length - 1;
element("seek").oninput = (event) => jump(pictures[event.target.value]);
element("play").onclick = () => (timer ? pause() : play((+element("seek").value + 1) % pictures.length));
timeline.onpointerdown = timeline.onpointermove = (event) => {
  if (event.buttons) jump(nearest(pictures, (duration * (event.offsetX - GUTTER)) / (timeline.clientWidth - GUTTER)));
};
document.onkeydown = (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step && event.target !== element("seek")) jump(pictures[+element("seek").value + step]);
};
for (const [name, moments] of Object.entries(galleries)) {
  for (const moment of moments) {
    const button = element(name).appendChild(document.createElement("button"));
    const driver = moment.driver ? ` · driver ${moment.driver}` : "";
    const caption = `${moment.time.toFixed(1)} s · ${moment.action}, ${percent(moment.confidence)} sure${driver}`;
    button.append(Object.assign(new Image(), { src: moment.picture, alt: "" }), caption);
    button.onclick = () => {
      jump(moment);
      element("picture").scrollIntoView({ block: "nearest" });
    };
  }
}
window.onresize = drawTimeline;
drawTimeline();
show(current);
